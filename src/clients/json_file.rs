//! A client's JSON file, perhaps with comments.

use std::sync::Arc;

use foldhash::HashSet;
use serde_json::Value;

use crate::model::HookClient;
use crate::text::diagnostic::{Diagnostic, Error, Result};
use crate::text::json::{Document, Json, Kind, Member, Pointer, comments, rewrite};
use crate::text::words::{quote, shorten};
use crate::text::{Source, Span};

pub struct JsonFile {
    pub source: Arc<Source>,
    document: Document,
}

impl JsonFile {
    pub fn strict(source: &Arc<Source>) -> Result<Self> {
        Self::new(source, source)
    }

    /// JSONC: comments and trailing commas are allowed.
    pub fn with_comments(source: &Arc<Source>) -> Result<Self> {
        let strict = comments::strict(&source.text);
        Self::new(source, &Source::new(&source.name, strict))
    }

    fn new(source: &Arc<Source>, strict: &Arc<Source>) -> Result<Self> {
        let document = Document::parse(strict).map_err(|fault| fault.diagnose(source))?;
        let file = Self {
            source: Arc::clone(source),
            document,
        };
        file.members(file.root())?;
        Ok(file)
    }

    pub fn root(&self) -> Json<'_> {
        self.document.root()
    }

    pub fn span(&self, pointer: &Pointer) -> Span {
        self.document.span(pointer)
    }

    pub fn malformed(&self, span: Span, cause: &str, help: &str) -> Error {
        let message = format!("{} is malformed: {cause}", quote(&self.source.name));
        Diagnostic::error(message, help)
            .label(&self.source, span, "here")
            .into()
    }

    pub fn expect(&self, value: Json, kind: Kind) -> Result<()> {
        if value.kind() == kind {
            return Ok(());
        }
        let cause = format!(
            "expected {}, not {}",
            kind.described(),
            value.kind().described()
        );
        Err(self.malformed(
            value.span(),
            &cause,
            &format!("Write {} here.", kind.described()),
        ))
    }

    /// Those of an object in which no key repeats.
    pub fn members<'a>(&self, object: Json<'a>) -> Result<Vec<Member<'a>>> {
        self.expect(object, Kind::Object)?;
        let mut seen = HashSet::default();
        match object.members().find(|member| !seen.insert(member.name())) {
            Some(again) => {
                let cause = format!("the key {} is repeated", quote(&again.name()));
                Err(self.malformed(again.key.span(), &cause, "Keep one of the two."))
            }
            None => Ok(object.members().collect()),
        }
    }

    /// On one invalid value a client drops the whole file, with its denials and its hooks. This is the file that holds those.
    pub fn check_for(&self, client: HookClient) -> Result<()> {
        let schema = match client {
            HookClient::ClaudeCode => include_str!("claude_code.schema.json"),
            HookClient::Codex => include_str!("codex_hooks.schema.json"),
        };
        let schema = serde_json::from_str(schema).unwrap_or_default();
        let Err(error) =
            jsonschema::validate(&schema, &self.root().build()).map_err(|e| e.to_owned())
        else {
            return Ok(());
        };
        let pointer = Pointer::escaped(error.instance_path().as_str());
        let key = quote(&Vec::from_iter(pointer.segments()).join("."));
        let cause = shorten(&error.masked_with(key).to_string(), 300);
        let help = &format!(
            "Correct or remove it. As it stands, {} ignores the whole file, with every rule in it.",
            client.client().title()
        );
        Err(self.malformed(self.span(&pointer), &cause, help))
    }

    /// The file with `value` as its top-level member `key`. Its comments and its layout stay.
    pub fn with_member(&self, key: &str, value: Value) -> Arc<Source> {
        let mut wanted: Value = self.root().build();
        wanted[key] = value;
        let text = rewrite(&self.source.text, self.root(), &wanted);
        Source::new(&self.source.name, text)
    }
}
