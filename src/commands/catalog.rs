//! The job of `policy catalog`: fetch a server's tools, or compare them with a file.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use crate::mcp::{Server, drift, http, stdio};
use crate::risk::Classifier;
use crate::text::Source;
use crate::text::diagnostic::Result;
use crate::workspace::{POLICY, Workspace};
use crate::{files, load};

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

/// `timeout` is for each answer.
pub fn fetch(server: &Server, timeout: Duration) -> Result<FetchedCatalog> {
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
    timeout: Duration,
    config: Option<&Path>,
) -> Result<CatalogCheck> {
    let committed = files::read_text(path)?.source;
    let fetched = fetch(server, timeout)?;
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
