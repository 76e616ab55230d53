//! All that a schema says of one argument.

use serde_json::Value;

use super::forms;
use super::path::Segment;
use crate::text::json::Kind;

#[derive(Clone)]
pub struct Property<'a> {
    root: &'a Value,
    /// Its own schemas, one from each branch of its parent, and then all that those refer to or branch into.
    forms: Vec<&'a Value>,
    /// How many of `forms` are its own schemas.
    heads: usize,
    /// Some form could not be followed, so it may be anything.
    is_unread: bool,
    /// Every call that fits the schema has it.
    pub is_required: bool,
}

impl<'a> Property<'a> {
    pub(super) fn new(root: &'a Value, schemas: Vec<&'a Value>, is_required: bool) -> Self {
        let reached = forms::reached(root, &schemas);
        Self {
            root,
            heads: schemas.len(),
            is_unread: reached.is_none(),
            forms: reached.unwrap_or(schemas),
            is_required,
        }
    }

    /// The same for two that have the same forms in one schema.
    pub(super) fn identity(&self) -> Vec<*const Value> {
        self.forms
            .iter()
            .map(|form| std::ptr::from_ref(*form))
            .collect()
    }

    pub fn member(&self, key: &str) -> Option<Self> {
        let member = self.inner(|form| form["properties"].get(key))?;
        Some(Self {
            is_required: self.is_required && self.requires(key),
            ..member
        })
    }

    pub fn items(&self) -> Option<Self> {
        self.inner(|form| form.get("items"))
    }

    pub fn child(&self, segment: &Segment) -> Option<Self> {
        match segment {
            Segment::Key(key) => self.member(key),
            Segment::Items => self.items(),
        }
    }

    fn inner(&self, schema: impl Fn(&'a Value) -> Option<&'a Value>) -> Option<Self> {
        let schemas: Vec<&Value> = self.forms.iter().copied().filter_map(schema).collect();
        (!schemas.is_empty()).then(|| Self::new(self.root, schemas, self.is_required))
    }

    /// Whether it has a member `key` wherever it is given as an object.
    pub fn requires(&self, key: &str) -> bool {
        forms::always_require(self.root, &self.forms, self.heads, key)
    }

    /// The keys that it names, in the schema's order, each once.
    pub fn keys(&self) -> Vec<&'a str> {
        let mut seen = foldhash::HashSet::default();
        let tables = self.forms.iter().map(|form| form["properties"].as_object());
        let keys = tables.flatten().flat_map(|table| table.keys());
        keys.map(String::as_str)
            .filter(|key| seen.insert(*key))
            .collect()
    }

    pub fn members(&self) -> impl Iterator<Item = (&'a str, Self)> + use<'a> {
        let parent = self.clone();
        let keys = self.keys().into_iter();
        keys.filter_map(move |key| Some((key, parent.member(key)?)))
    }

    /// Whether it says that it takes members that it does not name, or could not be read to the end.
    pub fn provides_for_others(&self) -> bool {
        self.is_unread || self.objects().any(forms::provides_for_others)
    }

    /// Whether it may take members that it does not name, by saying so or by naming none.
    pub fn may_take_others(&self) -> bool {
        self.provides_for_others() || self.objects().any(forms::is_free_form)
    }

    fn objects(&self) -> impl Iterator<Item = &'a Value> {
        let all = self.forms.iter().copied();
        all.filter(|form| forms::may_be(form, Kind::Object))
    }

    /// The value of a keyword in the first form that has it.
    pub(super) fn keyword(&self, name: &str) -> Option<&'a Value> {
        self.forms.iter().find_map(|form| form.get(name))
    }

    fn text(&self, keyword: &str) -> &'a str {
        let text = self.keyword(keyword).and_then(Value::as_str);
        text.unwrap_or_default()
    }

    pub fn description(&self) -> &'a str {
        self.text("description")
    }

    pub fn format(&self) -> &'a str {
        self.text("format")
    }

    pub fn pattern(&self) -> &'a str {
        self.text("pattern")
    }

    /// The value of a keyword such as `minimum`.
    pub fn number(&self, keyword: &str) -> Option<f64> {
        self.keyword(keyword)?.as_f64()
    }

    /// What stands for it when it is left out. Each branch may have its own. `null` only says "not given", and is none.
    pub fn defaults(&self) -> impl Iterator<Item = &'a Value> {
        let defaults = self.forms.iter().map(|form| &form["default"]);
        defaults.filter(|default| !default.is_null())
    }

    /// The kinds of value that it may have, with null. None if any will do.
    pub fn declared_kinds(&self) -> Option<Vec<Kind>> {
        let mut all = Vec::new();
        for form in &self.forms {
            // A junction without a type leaves it to its branches, which are among the forms.
            if !forms::is_junction(form) || form.get("type").is_some() {
                all.extend(forms::kinds(form)?);
            }
        }
        (!all.is_empty() && !self.is_unread).then_some(all)
    }

    /// The kinds of value that it may have, other than null. Empty if any will do.
    pub fn kinds(&self) -> Vec<Kind> {
        let mut kinds = self.declared_kinds().unwrap_or_default();
        kinds.retain(|kind| *kind != Kind::Null);
        kinds
    }

    /// False only if the schema rules `kind` out.
    pub fn may_be(&self, kind: Kind) -> bool {
        self.declared_kinds()
            .is_none_or(|kinds| kinds.contains(&kind))
    }

    /// Whether some form has this `type`.
    pub fn has_type(&self, name: &str) -> bool {
        let mut types = self.forms.iter().flat_map(|form| forms::types(form));
        types.any(|other| other == name)
    }

    /// It takes integers, and no other numbers.
    pub fn is_integer(&self) -> bool {
        self.has_type("integer") && !self.has_type("number")
    }

    /// The values that some form lists, though another may take more.
    pub fn listed(&self) -> impl Iterator<Item = &'a Value> {
        let lists = self.forms.iter().filter_map(|form| forms::choices(form));
        lists.flatten()
    }

    pub fn is_choice(&self) -> bool {
        self.listed().next().is_some()
    }

    /// The values other than null that it takes. None unless they are all listed.
    pub fn choices(&self) -> Option<Vec<&'a Value>> {
        let is_open = |form: &&Value| {
            forms::choices(form).is_none() && !forms::is_junction(form) && form["type"] != "null"
        };
        let choices: Vec<&Value> = self.listed().filter(|one| !one.is_null()).collect();
        (!choices.is_empty() && !self.forms.iter().any(is_open)).then_some(choices)
    }

    /// Whether it takes any text at all, or a list of texts.
    pub fn takes_text(&self) -> bool {
        let is_untyped = self.forms.iter().all(|form| form.get("type").is_none());
        let has_texts = self.items().is_some_and(|items| items.has_type("string"));
        !self.is_choice() && (is_untyped || self.has_type("string") || has_texts)
    }
}
