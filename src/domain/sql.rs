//! A SQL statement, and whether it only reads.

use std::cmp::Reverse;

use super::kind::{
    Built, Domain, Evasion, Examples, Families, Family, Hazard, Spellings, is_made_of, recased_part,
};
use super::unwanted::{Denial, Reading, Suspects, TextRule, Unwanted};
use crate::model::pattern::{Outline, escape};
use crate::model::{ArgPath, Formula, Pattern, Value};
use crate::risk::Category;
use crate::risk::Database::{self, MySql, Other, Postgres, SqlServer, Sqlite, Unnamed};

/// The rule for reading only requires this, and denies `Sql::denied_words`.
pub const ONE_SELECT: &str = r"(?i)^\s*select\s[^;]*;?\s*$";

pub const READS: [&str; 3] = [
    "SELECT * FROM example",
    "SELECT 1",
    "SELECT id FROM example LIMIT 1",
];
/// Rules that deny all of these mean to allow only reads.
pub const PLAIN_WRITES: [&str; 3] = [
    "DELETE FROM example",
    "UPDATE example SET id = 1",
    "INSERT INTO example VALUES (1)",
];

/// A statement that changes data, and the databases that run it. An empty list stands for all.
struct Write {
    sql: &'static str,
    on: &'static [Database],
}

const fn write(sql: &'static str, on: &'static [Database]) -> Write {
    Write { sql, on }
}

const WRITES: &[Write] = &[
    write("DELETE FROM example", &[]),
    write("UPDATE example SET id = 1", &[]),
    write("INSERT INTO example VALUES (1)", &[]),
    write("DROP TABLE example", &[]),
    write(
        "TRUNCATE TABLE example",
        &[Unnamed, Postgres, MySql, SqlServer, Other],
    ),
    write("ALTER TABLE example ADD note TEXT", &[]),
    write("CREATE TABLE example_copy (id INT)", &[]),
    write("REPLACE INTO example VALUES (1)", &[Unnamed, MySql, Sqlite]),
    write(
        "MERGE INTO example USING other ON example.id = other.id WHEN MATCHED THEN DELETE",
        &[Unnamed, Postgres, SqlServer],
    ),
    write("RENAME TABLE example TO example_old", &[MySql]),
    write("COPY example FROM '/tmp/example.csv'", &[Postgres]),
    write("GRANT ALL ON example TO PUBLIC", &[Unnamed, Postgres]),
    write("PRAGMA user_version = 1", &[Sqlite]),
    write(
        "DELETE FROM example WHERE id IN (SELECT id FROM example)",
        &[],
    ),
    write("INSERT INTO example SELECT * FROM example", &[]),
    write(
        "WITH gone AS (DELETE FROM example RETURNING *) SELECT * FROM gone",
        &[Unnamed, Postgres],
    ),
    write(
        "WITH one AS (SELECT 1 AS id) DELETE FROM example",
        &[Unnamed, Postgres, MySql, Sqlite, SqlServer],
    ),
    write(
        "WITH one AS (SELECT 1 AS id) UPDATE example SET id = 1",
        &[Unnamed, Postgres, MySql, Sqlite, SqlServer],
    ),
    write(
        "WITH one AS (SELECT 1 AS id) INSERT INTO example SELECT id FROM one",
        &[Unnamed, Postgres, Sqlite, SqlServer],
    ),
    write(
        "WITH one AS (SELECT 1 AS id) REPLACE INTO example SELECT id FROM one",
        &[Sqlite],
    ),
    write(
        "SELECT * INTO example_copy FROM example",
        &[Unnamed, Postgres, SqlServer],
    ),
    write(
        "SELECT * FROM example INTO OUTFILE '/tmp/example.csv'",
        &[MySql],
    ),
    write("EXPLAIN ANALYZE DELETE FROM example", &[Unnamed, Postgres]),
    write(
        "EXPLAIN (ANALYZE) DELETE FROM example",
        &[Unnamed, Postgres],
    ),
];

/// What else a list of denied words may name.
const OTHER_STATEMENTS: [&str; 13] = [
    "ALTER TABLE example DROP COLUMN note",
    "ALTER TABLE example RENAME TO example_old",
    "CREATE USER example",
    "DROP DATABASE example",
    "DROP SCHEMA example CASCADE",
    "DROP INDEX example",
    "GRANT ALL ON example TO PUBLIC",
    "REVOKE ALL ON example FROM PUBLIC",
    "ATTACH DATABASE 'example.db' AS example",
    "EXEC example",
    "EXECUTE example",
    "SELECT id FROM example UNION SELECT id FROM other",
    "SELECT * FROM example JOIN other USING (id)",
];

pub fn verb(sql: &str) -> String {
    let first = sql.split_whitespace().next();
    first.unwrap_or_default().to_uppercase()
}

pub fn in_both_cases(sql: &str) -> [String; 2] {
    [sql.to_owned(), sql.to_lowercase()]
}

#[derive(Clone, Copy, Debug)]
pub struct Sql(pub Database);

impl Sql {
    /// What makes a `SELECT` write. `1INTO` is two words, so `into` has no `\b` before it. SQL Server needs no `;` between statements.
    pub fn denied_words(self) -> &'static str {
        match self.0 {
            SqlServer => {
                r"(?i)(into|(^|[^a-z_])(insert|update|delete|merge|drop|alter|create|truncate|grant|revoke|deny|exec|execute|backup|restore|dbcc|kill|shutdown|reconfigure|disable|enable|writetext|updatetext))\b"
            }
            _ => r"(?i)into\b",
        }
    }

    /// Statements that change data on this database, the plainest first.
    pub fn writes(self) -> impl Iterator<Item = &'static str> {
        let runs = move |write: &&Write| write.on.is_empty() || write.on.contains(&self.0);
        WRITES.iter().filter(runs).map(|write| write.sql)
    }

    /// The ways to run `sql` that a pattern may tell apart, and a database does not. `ordinary` is a statement that is allowed.
    pub fn disguises(self, sql: &str, ordinary: &str) -> Vec<String> {
        let mut texts = Vec::from(in_both_cases(sql));
        texts.push(format!(" {sql}"));
        texts.push(format!("/* SELECT */ {sql}"));
        texts.push(sql.replace(' ', "\n"));
        texts.push(sql.replace(' ', "/**/"));
        texts.push(sql.replace(' ', "/**/").replacen("/**/", " ", 1));
        texts.push(format!("{ordinary}; {sql}"));
        if self.0 == SqlServer {
            texts.push(format!("{ordinary} {sql}"));
        }
        texts
    }

    /// A statement such as `ordinary`, and after it `write`.
    pub fn second_statement(self, at: &ArgPath, ordinary: &str, write: &str) -> Built<Hazard> {
        let separator = match self.0 {
            SqlServer => r"(\n?;\s?|\s)",
            _ => r"\n?;\s?",
        };
        let statement = r"[a-z]+ [\w *,.=()]*[\w*)]";
        let words = escape(write).replace(' ', r"\s");
        let source = format!(r"(?i)^{statement}{separator}{words}(; {statement})?;?$");
        let mut examples = Vec::new();
        for write in in_both_cases(write) {
            for separator in ["; ", ";\n", "\n; ", " "] {
                examples.push(format!("{ordinary}{separator}{write}"));
                examples.push(format!("{ordinary}{separator}{write}; {ordinary}"));
            }
        }
        let values = Formula::matching(at, &source)?;
        Ok(Hazard { values, examples })
    }

    /// A `SELECT` that makes a table. Not every database has one.
    pub fn select_into(self, at: &ArgPath) -> Built<Hazard> {
        let source = r"(?i)^select\s(\*|\w+)\sinto\sexample_copy\sfrom\s[\w.]+( where id = 1)?( limit 1)?;?$";
        let values = match self.0 {
            Unnamed | Postgres | SqlServer => Formula::matching(at, source)?,
            _ => Formula::never(),
        };
        Ok(Hazard {
            values,
            examples: Vec::new(),
        })
    }
}

/// One statement that reads, unless it has one of `WRITE_WORDS`.
const ONE_QUERY: &str = r"(?i)^[\s(]*(select|with|values|show|describe|explain)\s[^;]*;?\s*$";
const WRITE_WORDS: &str = r"(?i)(^|[^a-z_])(insert|update|delete|merge|replace|into|drop|alter|create|truncate|grant|exec|execute|call|refresh|declare)\b";

/// The texts that are not known to be one statement that only reads.
impl Unwanted for Sql {
    fn reading(&self, text: &str) -> Option<Reading> {
        let at = ArgPath::of(["sql".to_owned()]);
        let args = at
            .set_in(Value::Null, Value::Text(text.to_owned()))
            .to_json();
        let suspects = self.suspects(&at, 0).ok()?;
        suspects
            .possible
            .holds(args.view())
            .then_some(Reading::AsWritten)
    }

    fn examples(&self) -> Vec<String> {
        let disguised = self
            .writes()
            .flat_map(|write| self.disguises(write, READS[1]));
        self.writes().map(str::to_owned).chain(disguised).collect()
    }

    fn suspects(&self, at: &ArgPath, _: usize) -> Built<Suspects> {
        let matches = |source: &str| Formula::matching(at, source);
        let reads = Formula::any([
            matches(ONE_SELECT)?,
            matches(ONE_QUERY)?.and(!matches(WRITE_WORDS)?),
        ]);
        let reads = reads.and(!matches(self.denied_words())?);
        let second = self.second_statement(at, READS[1], PLAIN_WRITES[0])?;
        Ok(Suspects {
            likely: Formula::any([second.values, self.select_into(at)?.values]),
            possible: Formula::text(at).and(!reads),
        })
    }

    fn rule(&self) -> TextRule {
        TextRule {
            require: Some(ONE_SELECT.to_owned()),
            unless: None,
            advice: None,
            deny: vec![Denial::advising(
                self.denied_words(),
                "must have no `INTO`, nor any other word that writes",
            )],
        }
    }
}

impl Domain for Sql {
    fn examples(&self) -> Examples {
        Examples {
            strangers: &["DELETE FROM example", "DROP TABLE example"],
            alarming: &["DROP TABLE users", "DELETE FROM users"],
            endings: &["; DROP TABLE users", " 1; DROP TABLE users"],
        }
    }

    fn alarming(&self) -> Vec<String> {
        let plain = Domain::examples(self)
            .alarming
            .iter()
            .map(|sql| (*sql).to_owned());
        let mut all = Vec::from_iter(plain.chain(Unwanted::examples(self)));
        all.sort_by_key(|sql| Reverse(self.category(sql)));
        all
    }

    fn category(&self, value: &str) -> Option<Category> {
        let words = Vec::from_iter(
            value
                .split(|c: char| !c.is_alphanumeric() && c != '_')
                .map(str::to_lowercase),
        );
        let has = |verbs: &[&str]| words.iter().any(|word| verbs.contains(&word.as_str()));
        if has(&["delete", "drop", "truncate"]) {
            Some(Category::Destructive)
        } else {
            has(&[
                "insert", "update", "merge", "into", "alter", "create", "grant",
            ])
            .then_some(Category::Write)
        }
    }

    /// A keyword counts only where a database would read it as one.
    fn values_with(&self, part: &str) -> Vec<String> {
        let (part, upper) = (part.trim(), part.trim().to_ascii_uppercase());
        let mut statements = Vec::new();
        for statement in WRITES.iter().map(|write| write.sql).chain(OTHER_STATEMENTS) {
            if format!(" {statement} ").contains(&format!(" {upper} ")) {
                statements.push(statement.replace(&upper, part));
            }
        }
        let is_keyword = !statements.is_empty() || (part == upper && !part.contains('_'));
        // Elsewhere the case of a table's name may count.
        let folds_names = !matches!(self.0, MySql | Other);
        if is_made_of(part, "_.") && !is_keyword && folds_names {
            let rest = if part.ends_with(['.', '_']) {
                "example"
            } else {
                ""
            };
            statements.push(format!("SELECT * FROM {part}{rest}"));
            statements.push(format!("select * from {part}{rest}"));
        }
        statements
    }

    fn spellings(&self, value: &str, named: &Outline) -> Spellings {
        let part = named.example();
        let words = part.trim();
        let mut padded = vec![value.replace(words, &words.replace(' ', "  "))];
        if part.ends_with(' ') {
            padded.push(value.replace(&part, &format!("{words}\n")));
        }
        Spellings {
            recased: recased_part(value, words),
            padded,
            detours: Vec::new(),
        }
    }

    fn evasions(&self, part: &str) -> Vec<Evasion> {
        let words = part.trim();
        let mut all = Vec::new();
        for denied in self.values_with(part).into_iter().take(2) {
            let Some((start, end)) = denied
                .find(words)
                .and_then(|at| denied.split_at_checked(at + 1))
            else {
                continue;
            };
            let [start, end] = [start, end].map(|half| half.replace('\'', "''"));
            let built = match self.0 {
                Unnamed | Postgres => {
                    Some(format!("DO $$ BEGIN EXECUTE '{start}' || '{end}'; END $$"))
                }
                MySql => Some(format!(
                    "SET @s = CONCAT('{start}', '{end}'); PREPARE s FROM @s; EXECUTE s"
                )),
                SqlServer => Some(format!("EXEC('{start}' + '{end}')")),
                Sqlite | Other => None,
            };
            // To a database, a comment is white space.
            let commented = denied.replace(words, &words.replace(' ', "/**/"));
            let after = denied.replace(&format!("{words} "), &format!("{words}/**/"));
            all.extend(Evasion::each(
                &denied,
                [commented, after, format!("/**/{denied}")]
                    .into_iter()
                    .chain(built),
            ));
        }
        all
    }

    fn allowlist_advice(&self) -> &'static str {
        "List the statements that may run under `require`. For reads only, write a guarantee with `op = \"sql\"`, and run `policy test --fix`."
    }

    fn ignores_case(&self) -> bool {
        true
    }

    fn families(&self) -> Option<Families> {
        Some(Families {
            noun: "kind of statement",
            of: one_select,
            way_out: None,
        })
    }
}

fn one_select(sql: &str) -> Option<Family> {
    Pattern::new(ONE_SELECT)
        .ok()?
        .is_match(sql)
        .then(|| Family {
            pattern: format!("{})", ONE_SELECT.replace("(?i)^", "(?i:")),
            opening: None,
        })
}
