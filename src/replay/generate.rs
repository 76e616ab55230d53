//! Traces that catch the surviving mutants, and how to know them again.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::coverage::Coverage;
use super::goals::Goal;
use super::mutate::Mutant;
use crate::engine::Engine;
use crate::load::Loaded;
use crate::model::{Call, Instant, Outcome, Policy, Window};
use crate::text::words::{stable_hash, visible};
use crate::trace::{Draft, Expect, Time, misfit_comment};

pub(super) const MARK: &str = "# Written by `policy test --generate` for ";
const CAVEAT: &str = "# These calls pin today's behaviour, right or wrong: read them. Once edited, this file is yours and is left alone.";
/// Any midnight would do; the scenarios of a file take a day each from here.
const FIRST_DAY: Instant = Instant(1_767_225_600_000);

pub struct GeneratedTrace {
    /// The file's name, without a number or an extension.
    pub stem: String,
    pub text: String,
    /// How many of its checks do not fit the tool's schema.
    pub misfits: usize,
}

/// A trace for each tool that has survivors, or goals that `coverage` leaves open.
/// `owner` names the policy.
pub fn files(
    loaded: &Loaded,
    owner: &str,
    mutants: &[Mutant],
    goals: &[Goal],
    coverage: Coverage,
) -> Vec<GeneratedTrace> {
    let policy = &loaded.policy;
    let mut writer = Writer {
        policy,
        coverage,
        by_tool: BTreeMap::new(),
        seen: HashSet::default(),
    };
    // Misfits come last, so that none takes a goal from a call that the server would take.
    for misfits in [false, true] {
        for mutant in mutants {
            let lines = mutant.catching_lines(policy);
            if lines.iter().any(|line| line.misfit.is_some()) == misfits {
                let purpose = format!("fails if {}", mutant.mutation.description);
                writer.add(mutant.mutation.tool.as_deref(), &purpose, lines);
            }
        }
        for goal in goals {
            if goal
                .example
                .as_ref()
                .is_some_and(|step| step.misfit.is_some() == misfits)
            {
                writer.add_goal(goal);
            }
        }
    }
    let mut traces = Vec::new();
    for (tool, scenarios) in writer.by_tool {
        let body = format!("{CAVEAT}\n{}", scenarios.text);
        traces.push(GeneratedTrace {
            stem: stem(tool.as_deref().unwrap_or("all-tools")),
            text: format!("{MARK}{} ({})\n{body}", visible(owner), checksum(&body)),
            misfits: scenarios.misfits,
        });
    }
    traces
}

/// The calls of one file.
#[derive(Default)]
struct Scenarios {
    days_taken: i64,
    misfits: usize,
    text: String,
}

struct Writer<'a> {
    policy: &'a Policy,
    /// Of the present traces and the lines so far.
    coverage: Coverage,
    by_tool: BTreeMap<Option<String>, Scenarios>,
    seen: HashSet<Vec<String>>,
}

impl Writer<'_> {
    /// Adds the example of a goal that is still open, if that call alone reaches it.
    fn add_goal(&mut self, goal: &Goal) {
        let Some(step) = &goal.example else { return };
        if self.coverage.hits(goal.event) > 0 {
            return;
        }
        let decision = Engine::new(self.policy).decide(&step.call(), Outcome::Ok);
        let mut alone = Coverage::default();
        alone.note(self.policy, &step.call(), decision, 1);
        if alone.hits(goal.event) > 0 {
            let line = Draft {
                expect: Expect::of(self.policy, decision),
                misfit: step.misfit.as_deref(),
                ..Draft::new(&step.tool, step.args.view())
            };
            let purpose = format!("a call {}", goal.wanted);
            self.add(goal.tool.as_deref(), &purpose, vec![line]);
        }
    }

    /// Adds a scenario, on a day of its own so that its counters start empty.
    fn add(&mut self, tool: Option<&str>, purpose: &str, lines: Vec<Draft>) {
        // One sequence often catches several mutants, and is written once.
        let texts = lines.iter().map(Draft::to_string).collect();
        if lines.is_empty() || !self.seen.insert(texts) {
            return;
        }
        let scenarios = self.by_tool.entry(tool.map(str::to_owned)).or_default();
        let purpose = purpose.replace('`', "");
        let last = lines.len() - 1;
        let mut engine = Engine::new(self.policy);
        let mut clock = FIRST_DAY.0 + scenarios.days_taken * Window::Day.millis();
        scenarios.text.push('\n');
        if let Some(comment) = misfit_comment(&lines) {
            scenarios.text.push_str(&format!("{comment}\n"));
            scenarios.misfits += 1;
        }
        for (index, mut line) in lines.into_iter().enumerate() {
            if let Some(Time::Step(step)) = line.at {
                clock += step;
            }
            let call = Call {
                tool: line.tool,
                args: line.args,
                grant: line.grant,
                at: Instant(clock),
            };
            engine.play(&call, line.repeat, Outcome::Ok, |decision, calls| {
                self.coverage.note(self.policy, &call, decision, calls)
            });
            if index == 0 {
                line.at = Some(Time::At(call.at));
            }
            let name = Some(if index == last {
                &purpose
            } else {
                "leads up to the next check"
            });
            scenarios
                .text
                .push_str(&format!("{}\n", Draft { name, ..line }));
        }
        scenarios.days_taken = (clock - FIRST_DAY.0) / Window::Day.millis() + 1;
    }
}

/// A name that every file system takes, and that no other file differs from by case alone.
fn stem(tool: &str) -> String {
    let safe = |c: char| {
        if c.is_ascii_alphanumeric() || c == '_' {
            c.to_ascii_lowercase()
        } else {
            '-'
        }
    };
    let stem: String = tool.chars().take(80).map(safe).collect();
    let is_device = matches!(
        stem.trim_end_matches(|c: char| c.is_ascii_digit()),
        "con" | "prn" | "aux" | "nul" | "com" | "lpt" | ""
    );
    if is_device || stem.starts_with('-') {
        format!("tool-{stem}")
    } else {
        stem
    }
}

/// Line ends do not count, since git may change them.
fn checksum(body: &str) -> String {
    stable_hash(&body.lines().collect::<Vec<_>>().join("\n"))
}

/// The policy that `text` was generated for, if it was and nobody has edited it since.
pub fn owner(text: &str) -> Option<&str> {
    let (first, body) = text.split_once('\n')?;
    let (owner, sum) = first
        .trim_end()
        .strip_prefix(MARK)?
        .strip_suffix(')')?
        .rsplit_once(" (")?;
    (checksum(body) == sum).then_some(owner)
}
