//! The entry points of the fuzz targets. Each must return, whatever the bytes, and what it makes must be readable.

use std::io::BufReader;

use crate::clients::{self, Target};
use crate::commands::hook::Event;
use crate::lint::{self, Levels};
use crate::load::Loaded;
use crate::mcp::http::{Bookmark, Events};
use crate::model::{Client, Pattern};
use crate::replay::update::Update;
use crate::replay::{Replay, ReplayTarget};
use crate::report::{Paint, drawing};
use crate::risk::Classifier;
use crate::text::Source;
use crate::text::diagnostic::Diagnostic;
use crate::trace::TraceReader;
use crate::trace::import::{ImportOptions, Importer, compose};
use crate::trace::redact::Redactor;
use crate::workspace::Setting;
use crate::{builtin, files, guarantee, load};

fn draw(finding: &Diagnostic) {
    assert!(!drawing::draw(finding, Paint::Plain).contains('\x1b'));
}

fn example() -> Loaded {
    let source = Source::new(
        "policy.json",
        include_str!("../examples/payments/policy.json"),
    );
    load::policy(&source).unwrap_or_else(|_| unreachable!())
}

/// The loader, every lint rule, the fixes and the drawing.
pub fn policy(bytes: &[u8]) {
    let Ok(text) = files::decode("policy.json", bytes).inspect_err(|error| draw(error)) else {
        return;
    };
    let fixed = lint::fix(&text.source, &Levels::of(&Setting::default()));
    fixed.linted.findings.iter().take(10).for_each(draw);
    assert_eq!(
        lint::fix(&fixed.source, &Levels::of(&Setting::default())).count,
        0
    );
    load::catalog::read(&text.source)
        .inspect_err(|error| draw(error))
        .ok();
}

pub fn pattern(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    if let Ok(pattern) = Pattern::new(&text) {
        pattern.is_match(&text);
        assert!(
            pattern
                .anchors()
                .iter()
                .all(|anchor| text.get(anchor.clone()).is_some())
        );
    }
}

/// The failed calls of a trace, or none if it is malformed.
fn replay(loaded: &Loaded, bytes: &[u8], chunk: usize) -> Option<u64> {
    let mut replay = Replay::new(
        ReplayTarget {
            loaded,
            catalog: None,
        },
        3,
    );
    for batch in TraceReader::in_chunks("trace", bytes, chunk) {
        replay.feed(&batch.inspect_err(|error| draw(error)).ok()?, None);
    }
    replay
        .failures
        .iter()
        .for_each(|failure| draw(&failure.diagnostic));
    Some(replay.tally.failed)
}

/// The reader in small chunks and whole; after `--update` a trace passes, but for its locked lines.
pub fn trace(bytes: &[u8]) {
    let loaded = example();
    let failed = replay(&loaded, bytes, bytes.len() + 1);
    assert_eq!(replay(&loaded, bytes, 7), failed);
    let mut update = Update::new(ReplayTarget {
        loaded: &loaded,
        catalog: None,
    });
    // The mark keeps the encoding from being guessed anew.
    let mut updated = "\u{feff}".to_owned();
    updated.extend(
        TraceReader::new("trace", bytes)
            .flatten()
            .map(|batch| update.rewrite(&batch)),
    );
    if failed.is_some() {
        let passes = replay(&loaded, updated.as_bytes(), 1000) == Some(0);
        assert_eq!(passes, update.locked_lines == 0);
    }
}

/// What is imported under a policy passes under it, but for its locked lines.
pub fn import(bytes: &[u8]) {
    let (loaded, mut importer) = (example(), Importer::default());
    let redactor = Redactor::automatic(Vec::new());
    let options = ImportOptions {
        server: None,
        policy: Some(&loaded.policy),
        interval: None,
        redactor,
    };
    match importer
        .read("log".as_ref(), bytes, true)
        .and_then(|()| compose(importer, &options))
    {
        Ok(trace) if trace.text.contains("\"locked\":true") => {}
        Ok(trace) => assert_eq!(replay(&loaded, trace.text.as_bytes(), 1000), Some(0)),
        Err(error) => draw(&error),
    }
}

/// The reader, and the prover on the first few guarantees.
pub fn guarantees(bytes: &[u8]) {
    let read =
        files::decode("guarantees.toml", bytes).and_then(|text| guarantee::read(&text.source));
    let Ok(all) = read.inspect_err(|error| draw(error)) else {
        return;
    };
    let loaded = example();
    for written in all.iter().take(3) {
        let (policy, classifier) = (&loaded.policy, Classifier::default());
        let subject = guarantee::Subject { policy, classifier };
        guarantee::prove(subject, &written.guarantee);
        guarantee::repair(subject, &[written]).ok();
    }
}

/// Each client's reader and writer: once a policy is merged into a file, the file grants no more than the policy.
pub fn client(bytes: &[u8]) {
    let Ok(text) = files::decode("settings", bytes) else {
        return;
    };
    let policy = Source::new(
        "policy.json",
        include_str!("../examples/test-runner/policy.json"),
    );
    let loaded = load::policy(&policy).unwrap_or_else(|_| unreachable!());
    let tools = Source::new(
        "tools.json",
        include_str!("../examples/test-runner/tools.json"),
    );
    let catalog = load::catalog::read(&tools).unwrap_or_else(|_| unreachable!());
    for client in [Client::ClaudeCode, Client::Codex, Client::Opencode] {
        let target = Target::new(client, "runner", &loaded.policy, Some(&catalog));
        match clients::check(&text.source, &target) {
            Ok(findings) => findings.iter().take(10).for_each(draw),
            Err(error) => draw(&error),
        }
        match clients::merge(&text.source, &target) {
            Ok(merged) => assert!(clients::check(&merged, &target).is_ok_and(|findings| {
                findings
                    .iter()
                    .all(|finding| finding.rule != Some(crate::finding::EXPORT_WIDER))
            })),
            Err(error) => draw(&error),
        }
    }
}

/// The messages of a stream that arrives `piece` bytes at a time, and where it would resume.
fn events(bytes: &[u8], piece: usize) -> (Vec<String>, Bookmark) {
    let mut events = Events::new(BufReader::with_capacity(piece, bytes), Bookmark::default());
    let mut messages = Vec::new();
    while let Ok(Some(message)) = events.next_message() {
        messages.push(message);
    }
    (messages, events.bookmark)
}

/// Server-sent events read the same, however the network cuts them.
pub fn sse(bytes: &[u8]) {
    let whole = events(bytes, bytes.len() + 1);
    for piece in [1, 7] {
        assert_eq!(events(bytes, piece), whole);
    }
}

/// A hook's event, and the same bytes as a shell line and as a patch.
pub fn event(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let places = builtin::Places::new(&std::env::temp_dir().join("no-such-project"));
    let of_event = Event::parse(&text).and_then(|event| event.actions(&places));
    let of_event = of_event
        .inspect_err(|error| draw(error))
        .unwrap_or_default();
    for action in [
        of_event,
        builtin::of_line(&text, &places),
        builtin::of_patch(&text, &places),
    ]
    .concat()
    {
        action.call(&places.folder, &places);
    }
}
