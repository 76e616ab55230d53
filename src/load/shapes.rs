//! The kinds of object in a policy, and the keys of each.

#[derive(PartialEq, Eq)]
pub struct Shape {
    /// As in "a limit".
    pub name: &'static str,
    pub keys: &'static [&'static str],
    /// Each required key, with an example value.
    pub required: &'static [(&'static str, &'static str)],
}

pub const POLICY: Shape = Shape {
    name: "a policy",
    keys: &[
        "version",
        "default",
        "hide",
        "all_tools",
        "tools",
        "description",
        "$schema",
    ],
    required: &[("version", "\"1\""), ("default", "\"deny\"")],
};

pub const TOOL: Shape = Shape {
    name: "a tool",
    keys: &["require", "deny_if", "limits"],
    required: &[],
};

pub const ALL_TOOLS: Shape = Shape {
    name: "`all_tools`",
    keys: &["limits"],
    required: &[],
};

pub const ENTRY: Shape = Shape {
    name: "an entry",
    keys: &["conditions", "on_deny", "ask"],
    required: &[("conditions", "[{…}]")],
};

pub const CONDITION: Shape = Shape {
    name: "a condition",
    keys: &["path", "op", "value"],
    required: &[
        ("path", "\"args.name\""),
        ("op", "\"eq\""),
        ("value", "\"…\""),
    ],
};

pub const LIMIT: Shape = Shape {
    name: "a limit",
    keys: &[
        "counter",
        "window",
        "max",
        "scope",
        "increment",
        "increment_from",
        "on_deny",
    ],
    required: &[
        ("counter", "\"calls\""),
        ("window", "\"minute\""),
        ("max", "10"),
    ],
};
