//! The role of an argument: how the server will read a text that the gateway only compares.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Path(System),
    Url,
    Host,
    /// A bucket or an organisation: a name that anyone can register a longer form of.
    Bucket,
    Mail {
        takes_several: bool,
    },
    Command(Shell),
    Sql(Database),
    GitRef,
    /// A namespace, project, channel or the like: a plain name for where a tool acts.
    Scope,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum System {
    Unix,
    Windows,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shell {
    Posix,
    /// PowerShell.
    Pwsh,
    Cmd,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Database {
    Unnamed,
    Postgres,
    MySql,
    Sqlite,
    SqlServer,
    Other,
}
