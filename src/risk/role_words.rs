//! The words that tell what role an argument plays. A list is lower-case words, separated by spaces; a plural counts too.
//! docs/lint.md says how they are used.

use super::words::{Words, word_lists, words};

pub struct RoleWords {
    /// The last word of the argument's name is one of these.
    pub names: Words,
    /// As `names`, but it takes a description or a value to be sure.
    pub loose_names: Words,
    /// Words for the role, in the argument's description or in the tool's name or description.
    pub signs: Words,
    /// Words in the argument's name or description that show it to be something else.
    pub others: Words,
    /// The first word of a typical value.
    pub values: Words,
}

pub struct Phrases {
    pub shell: &'static [&'static str],
    pub no_shell: &'static [&'static str],
    pub sql_server: &'static [&'static str],
    pub other_trees: &'static [&'static str],
    pub no_sql: &'static [&'static str],
}

pub struct Roles {
    pub path: RoleWords,
    pub url: RoleWords,
    pub host: RoleWords,
    pub bucket: RoleWords,
    pub mail: RoleWords,
    pub command: RoleWords,
    pub sql: RoleWords,
    pub git_ref: RoleWords,
    pub names: Names,
    pub phrases: Phrases,
    pub grammar: Grammar,
    pub dialects: Dialects,
    pub files: Files,
}

#[rustfmt::skip]
pub static ROLES: Roles = Roles {
    path: RoleWords {
        names: words!("path file filename filepath pathname dir directory dirname folder cwd workdir outfile
            infile outdir logfile keyfile datafile dockerfile subdir subdirectory subfolder basedir rootdir destdir tmpdir
            relpath abspath"),
        loose_names: words!("source src destination dest dst target output out input location root base from to
            name workspace project repo repository archive attachment document image script template endpoint uri resource
            manifest config log"),
        signs: words!("file filename filesystem folder directory dir disk drive absolute relative workspace
            repository repo checkout worktree url endpoint request http download upload saved written"),
        others: words!("json jsonpath jmespath pointer xpath jq selector dotted field property attribute key id
            identifier route label tag topic breadcrumb category taxonomy hierarchy menu metric graph svg wiki content
            type format extension bucket"),
        values: words!("srv home tmp var etc mnt opt usr data workspace workspaces users volumes media root app
            repo repos work project projects sandbox scratch private shared uploads"),
    },
    url: RoleWords {
        names: words!("url uri href link endpoint webhook origin"),
        loose_names: words!("target source site address page"),
        signs: words!("url uri http https"),
        others: words!("text title label id"),
        values: words!(""),
    },
    host: RoleWords {
        names: words!("host hostname domain fqdn"),
        loose_names: words!("server target address site node machine zone registry destination remote endpoint
            name"),
        signs: words!("host hostname domain dns ssh fqdn"),
        others: words!("id label port"),
        values: words!(""),
    },
    bucket: RoleWords {
        names: words!("bucket org organization organisation"),
        loose_names: words!("owner"),
        signs: words!("repo repository github gitlab gitea organization organisation"),
        others: words!("id histogram interval time size"),
        values: words!(""),
    },
    mail: RoleWords {
        names: words!("email mail recipient cc bcc mailbox"),
        loose_names: words!("to from sender address attendee invitee guest"),
        signs: words!("email mail smtp gmail outlook inbox"),
        others: words!("id phone subject body"),
        values: words!(""),
    },
    command: RoleWords {
        names: words!("command cmd commandline cmdline shell bash"),
        loose_names: words!("script line code input run exec text string snippet"),
        signs: words!("shell bash sh zsh terminal powershell pwsh ssh tmux console exec execute executes run runs
            invoke process subprocess cli"),
        others: words!("redis slash chat bot id identifier menu palette voice gcode mongodb rcon editor python
            javascript lua gdb lldb pdb debugger vim neovim nvim emacs router cisco junos scpi memcached minecraft"),
        values: words!("echo ls cat pwd date git npm npx yarn pnpm node python pip pytest cargo make go docker
            kubectl helm terraform systemctl journalctl grep rg find head tail df du ps uptime whoami uname curl wget ping
            dig nslookup aws gcloud az gh mvn gradle dotnet bundle rake ruff wc tree stat"),
    },
    sql: RoleWords {
        names: words!("sql"),
        loose_names: words!("query statement stmt text batch script command q ddl migration input code"),
        signs: words!("sql sqlite postgres postgresql pg mysql mariadb mssql tsql oracle snowflake bigquery
            redshift duckdb clickhouse database db warehouse"),
        others: words!("cypher lucene elasticsearch opensearch mongodb cosmos search keyword natural"),
        values: words!("select insert update delete drop alter truncate"),
    },
    git_ref: RoleWords {
        names: words!("branch ref refspec"),
        loose_names: words!("base head target source onto"),
        signs: words!("branch branches git"),
        others: words!("element snapshot office store bank payment invoice order issue ticket"),
        values: words!(""),
    },
    names: NAMES,
    // Looked for as they stand, in the argument's description and the tool's.
    phrases: Phrases {
        shell: &["shell", "bash", "cmd.exe", "/bin/sh", "sh -c"],
        no_shell: &["not interpreted", "shell=false", "shell: false", "execve", "execvp",
            "shell-free", "shell operators are not", "shell features are not", "shell syntax is not"],
        sql_server: &["sql server", "t-sql", "azure sql"],
        other_trees: &["parameter store", "windows registry", "registry key", "registry path"],
        no_sql: &["free-text", "free text"],
    },
    grammar: GRAMMAR,
    dialects: DIALECTS,
    files: FILES,
};

word_lists! {
    /// Words of an argument's name.
    pub const NAMES: Names {
        /// Dropped from the end: `bucket_name` is a bucket.
        endings: "name names address addresses",
        /// It may hold a link, an address or a path, and is none.
        free_text: "text body message content comment title subject query description prompt pattern",
        /// New values keep coming, however few have been seen.
        ids: "id uuid guid sha hash number cursor token page offset timestamp date",
        /// SQL if a rule names a SQL verb, and nothing says otherwise.
        queries: "query statement",
        /// Where a tool acts. An `id` or a `key` may follow.
        scopes: "namespace project environment cluster channel database schema table collection tenant workspace
            repo repository",
        /// Before `ref`, these make it git's.
        ref_kinds: "git branch base head source src target dest destination from to old new start remote local push
            checkout",
    }
}

word_lists! {
    pub const GRAMMAR: Grammar {
        /// One of `negations`, any of `before_shell`, and then "shell" say that there is none.
        negations: "no not never without doesn't isn't",
        before_shell: "a an any via through by to in into go use using passed handed run executed invoke invoking
            involve support",
        /// These end a description's opening phrase, whose last word says what the argument is.
        after_subject: "of for to in on at from with within inside under that which where whose relative such as if
            or and",
    }
}

word_lists! {
    /// Which program reads the value. Words of the argument's description or the tool's name or description.
    pub const DIALECTS: Dialects {
        powershell: "powershell pwsh cmdlet",
        cmdlet_verbs: "get test invoke",
        cmd_programs: "dir ver ipconfig tasklist systeminfo netsh robocopy",
        windows: "windows ntfs unc",
        postgres: "postgres postgresql pg psql supabase neon redshift cockroachdb",
        mysql: "mysql mariadb planetscale tidb",
        sqlite: "sqlite libsql turso",
        sql_server: "mssql tsql transact sqlserver sybase",
        other_database: "oracle snowflake bigquery duckdb clickhouse trino presto athena databricks spark hive",
        lists: "comma commas semicolon separated addresses recipients",
    }
}

word_lists! {
    pub const FILES: Files {
        /// A description with one of these is of a real path.
        places: "file folder directory",
        /// Only a disk has these at its top, where a URL or a key may start with `/app` or `/data` too.
        system_folders: "srv home tmp var etc mnt opt usr Users Volumes",
        extensions: "yml yaml toml json md txt csv log pdf sh py sql zip",
        /// Their paths have no `..`. A word of `on_disk` shows that a tool of theirs takes a real path.
        other_trees: "zookeeper znode etcd firestore imap mailbox scene godot ssm",
        on_disk: "file filename filepath dir directory disk local save download export",
        trees: "folder directory directories dir rmdir recursive recursively tree",
        /// Their keys look like paths.
        stores: "bucket blob object gcs",
        /// A tool that has one of `verbs`, one of `nouns` and none of `folders` works on a single file.
        nouns: "file filename filepath",
        verbs: "read write edit save append create upload download open view cat load return",
        folders: "folder directory directories dir cwd workdir recursive recursively tree list search delete remove
            move copy",
    }
}
