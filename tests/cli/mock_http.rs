//! An HTTP server on loopback that answers as each test says, and remembers what it was sent.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use crate::support::*;

#[derive(Clone)]
pub struct Seen {
    pub verb: String,
    pub path: String,
    headers: HashMap<String, String>,
    pub body: Value,
}

impl Seen {
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", String::as_str)
    }

    /// The JSON-RPC method, or else the HTTP one.
    pub fn method(&self) -> &str {
        self.body["method"].as_str().unwrap_or(&self.verb)
    }

    pub fn result(&self, result: Value) -> Value {
        json!({"jsonrpc": "2.0", "id": self.body["id"], "result": result})
    }
}

pub struct Peer(TcpStream);

impl Peer {
    pub fn write(&self, bytes: impl AsRef<[u8]>) {
        (&self.0).write_all(bytes.as_ref()).ok();
    }

    /// Each of `headers` ends in CRLF.
    pub fn reply(&self, status: u16, headers: &str, body: &str) {
        let length = body.len();
        self.write(format!(
            "HTTP/1.1 {status} X\r\n{headers}Content-Length: {length}\r\n\r\n{body}"
        ));
    }

    pub fn json(&self, status: u16, body: &Value) {
        let kind = "Content-Type: application/json\r\n";
        self.reply(status, kind, &format!("{body:#}"));
    }

    pub fn start_stream(&self) {
        self.write("HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\n");
    }

    pub fn event(&self, message: &Value) {
        let data = format!("{message:#}").replace('\n', "\r\ndata: ");
        self.write(format!("data: {data}\r\n\r\n"));
    }

    pub fn wait_for_close(&self) {
        (&self.0).read_to_end(&mut Vec::new()).ok();
    }

    /// As a server with sessions and one tool does.
    pub fn usual(&self, seen: &Seen) {
        match seen.method() {
            "initialize" => {
                let result = seen.result(json!({"protocolVersion": "2025-06-18"}));
                let headers = "Content-Type: application/json\r\nMcp-Session-Id: s1\r\n";
                self.reply(200, headers, &result.to_string());
            }
            "tools/list" => {
                self.start_stream();
                self.event(&seen.result(json!({"tools": [{"name": "echo"}]})));
            }
            "tools/call" => self.json(200, &seen.result(json!({"content": []}))),
            "GET" | "DELETE" => self.reply(405, "", ""),
            _ => self.reply(202, "", ""),
        }
    }
}

pub struct Mock {
    pub url: String,
    seen: Arc<Mutex<Vec<Seen>>>,
}

impl Mock {
    pub fn start(answer: impl Fn(&Seen, &Peer) + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/mcp", listener.local_addr().unwrap());
        let seen = Arc::new(Mutex::new(Vec::new()));
        let (log, answer) = (Arc::clone(&seen), Arc::new(answer));
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (log, answer) = (Arc::clone(&log), Arc::clone(&answer));
                thread::spawn(move || {
                    let peer = Peer(stream);
                    let Some(request) = read_request(&peer.0) else {
                        return peer.reply(400, "", "");
                    };
                    log.lock().unwrap().push(request.clone());
                    answer(&request, &peer);
                });
            }
        });
        Self { url, seen }
    }

    pub fn all(&self) -> Vec<Seen> {
        self.seen.lock().unwrap().clone()
    }

    pub fn seen(&self, method: &str) -> Vec<Seen> {
        let mut all = self.all();
        all.retain(|seen| seen.method() == method);
        all
    }
}

fn read_request(stream: &TcpStream) -> Option<Seen> {
    let mut input = BufReader::new(stream);
    if !input.fill_buf().ok()?.first()?.is_ascii_uppercase() {
        return None;
    }
    let mut lines = (&mut input).lines().map_while(Result::ok);
    let first = lines.next()?;
    let mut words = first.split(' ').map(str::to_owned);
    let mut headers = HashMap::new();
    for line in lines.take_while(|line| !line.is_empty()) {
        let (name, value) = line.split_once(':')?;
        headers.insert(name.to_lowercase(), value.trim().to_owned());
    }
    let length = headers.get("content-length");
    let mut body = vec![0; length.map_or(0, |length| length.parse().unwrap())];
    input.read_exact(&mut body).ok()?;
    Some(Seen {
        verb: words.next()?,
        path: words.next()?,
        headers,
        body: serde_json::from_slice(&body).unwrap_or_default(),
    })
}
