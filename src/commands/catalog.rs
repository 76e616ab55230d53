//! The job of `policy catalog`: fetch a server's tools, or compare them with a file.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::options::{Destination, ServerArgs, seconds};
use crate::mcp::{Server, drift, http, stdio};
use crate::risk::Classifier;
use crate::text::Source;
use crate::text::diagnostic::Result;
use crate::workspace::{POLICY, Workspace};
use crate::{files, load};

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    pub destination: Destination,
    /// Exit 1 if the server's tools differ from those in this file
    #[arg(long, value_name = "FILE", conflicts_with = "output")]
    pub check: Option<PathBuf>,
    /// How long to wait for each answer
    #[arg(long, value_name = "SECONDS", default_value = "20", value_parser = seconds)]
    pub timeout: i64,
    /// Take the command or URL of this server from .mcp.json
    #[arg(
        long = "server",
        value_name = "NAME",
        group = "target",
        conflicts_with = "headers"
    )]
    pub name: Option<String>,
    #[command(flatten)]
    pub server: ServerArgs,
}

impl Options {
    pub fn server(&self) -> Result<Server> {
        match &self.name {
            Some(name) => Server::from_project(name),
            None => self.server.resolve(),
        }
    }
}

pub struct FetchedCatalog {
    pub source: Arc<Source>,
    pub tool_count: usize,
}

pub struct CatalogCheck {
    pub file: String,
    /// On the server.
    pub tool_count: usize,
    /// A sentence for each tool that came, went or changed.
    pub changes: Vec<String>,
}

pub fn fetch(server: &Server, options: &Options) -> Result<FetchedCatalog> {
    let timeout = Duration::from_millis(options.timeout.unsigned_abs());
    let text = match server {
        Server::Local(launch) => stdio::catalog(launch, timeout)?,
        Server::Remote(endpoint) => http::catalog(endpoint, timeout)?,
    };
    let source = Source::new("<server>", text);
    let tool_count = load::catalog::read(&source)?.tools().len();
    Ok(FetchedCatalog { source, tool_count })
}

pub fn check(
    path: &Path,
    server: &Server,
    options: &Options,
    config: Option<&Path>,
) -> Result<CatalogCheck> {
    let committed = files::read_text(path)?.source;
    let fetched = fetch(server, options)?;
    let overrides = Workspace::open(config)?.overrides(Some(path), Path::new(POLICY))?;
    let classifier = Classifier {
        catalog: None,
        overrides: &overrides,
    };
    Ok(CatalogCheck {
        file: committed.name.clone(),
        tool_count: fetched.tool_count,
        changes: drift::between(&committed, &fetched.source, classifier)?,
    })
}

pub fn is_catalog(path: &Path) -> bool {
    files::read_text(path).is_ok_and(|text| load::catalog::read(&text.source).is_ok())
}
