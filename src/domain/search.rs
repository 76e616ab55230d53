//! A query in a search language, such as JQL or GitHub's.

/// Queries that hold `query`, and find more than the scope that it names, as `project = DOCS` or `repo:acme/web` does.
pub fn widened(query: &str, is_jql: bool) -> Vec<String> {
    let query = query.trim_end().trim_end_matches("example").trim_end();
    let Some(at) = query.find([':', '=']) else {
        return Vec::new();
    };
    let field = query[..at]
        .trim_end()
        .rsplit([' ', '('])
        .next()
        .unwrap_or_default();
    if field.is_empty()
        || !field
            .chars()
            .all(|letter| letter.is_alphanumeric() || "_.".contains(letter))
    {
        return Vec::new();
    }
    let is_qualifier = query[at..].starts_with(':');
    let other = match (is_qualifier, field) {
        (true, "repo") => "repo:other/example".to_owned(),
        // These narrow a search, and name nobody's data.
        (true, "is" | "state" | "sort" | "in") => return Vec::new(),
        (true, _) => format!("{field}:other"),
        (false, _) if query[at + 1..].trim().parse::<f64>().is_ok() => format!("{field} = 999"),
        (false, _) => format!("{field} = OTHER"),
    };
    // A pattern may end where a further term must follow.
    let whole = if query.to_uppercase().ends_with(" AND") {
        format!("{query} {other}")
    } else {
        query.to_owned()
    };
    // On GitHub, two of these add up.
    let repeated = (is_qualifier && matches!(field, "repo" | "org" | "user"))
        .then(|| format!("{whole} {other}"));
    repeated
        .into_iter()
        .chain([
            format!("{whole} OR {other}"),
            format!("{other} OR {whole}"),
            format!("{other} OR {whole} "),
        ])
        .chain((!is_qualifier).then(|| format!("{whole} or {other}")))
        .chain(is_jql.then(|| format!("{whole} || {other}")))
        .collect()
}
