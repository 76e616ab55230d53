//! What redaction takes out of a text, and what it leaves.

use crate::support::*;

fn imported(texts: &Value) -> Value {
    let dir = Dir::new();
    dir.lines(
        "a.jsonl",
        json!([{ "tool": "t", "args": { "texts": texts } }]),
    );
    dir.run("import a.jsonl").exits(0).json()["args"]["texts"].clone()
}

/// Just the `§` of each text is redacted, when `secret` stands there.
#[track_caller]
fn assert_redacted(secret: &str, texts: &[&str]) {
    let with = |value| -> Value { texts.iter().map(|text| text.replace('§', value)).collect() };
    let redacted = with("[REDACTED]");
    assert_eq!(imported(&with(secret)), redacted);
    assert_eq!(imported(&redacted), redacted);
}

#[test]
fn a_setting_a_header_or_a_login_loses_even_a_plain_word() {
    assert_redacted(
        "swordfish",
        &[
            "[default]\r\naws_secret_access_key = §\r\nregion = eu",
            "export STRIPE_SECRET_KEY=§ && run",
            "PAGE_ACCESS_TOKEN=§",
            "SECRET_KEY_BASE=§ myaccesskey=§",
            "API key: §",
            r#"password = """§""""#,
            "secret = '''§'''",
            "password: str = '§'",
            "db:\n  - password: § # old",
            "token=§&page_token=abc123",
            r#"{"token": "§", "page_token": "abc123"}"#,
            r#"{\"apiKey\":\"§\"}"#,
            "env['API_KEY'] = '§'",
            ":password => '§'",
            r#"curl -H "X-API-Key: §" -H 'PRIVATE-TOKEN:§' https://example.com"#,
            "Cookie: a\ncurl -u admin:§ -U proxy:§ https://example.com",
            "curl -H 'Accept: a; b' \\\n  -su 'admin:§' https://example.com",
            r#"curl https://example.com --user="admin:§""#,
            "curl -H 'Authorization: Basic §' -uadmin:§",
            "login --password §",
            "postgresql+psycopg2://u:§@example.com/x",
            "S3://:§@example.com",
            "smtp://me@example.com:§@example.com",
        ],
    );
}

#[test]
fn a_random_value_goes_from_the_middle_of_a_line() {
    assert_redacted(
        "Zq7Xw2Kp9Lm4Zq7Xw2Kp9Lm4Zq7Xw2Kp9Lm4",
        &[
            "Use api_key = § for now, or token: §, café",
            "Authorization: ApiKey §",
            "Authorization: §",
            "deploy --token § --now",
            "curl -u §: https://example.com",
            "https://§@example.com/repo.git",
        ],
    );
    assert_redacted(r#"a \"b\" c"#, &[r#"password = "§" # old"#]);
    for secret in ["ab.cd", "Pa(ss1", ">abc", "$3cret", "{abc123}"] {
        assert_redacted(secret, &["db_password: §\n", "Uid=me;Pwd=§;"]);
    }
    assert_redacted("id=1; session=2", &["curl -H 'Cookie: §' -v"]);
    assert_eq!(
        imported(&json!({ "args": ["-u", "a:b"], "command": "/usr/bin/curl" }))["args"],
        json!(["-u", "[REDACTED]"])
    );
    assert_eq!(
        imported(&json!([["curl", "-u", "a:b"], ["X-Api-Key", "k"]])),
        json!([["curl", "-u", "[REDACTED]"], ["X-Api-Key", "[REDACTED]"]])
    );
}

#[test]
fn a_token_is_known_by_its_prefix() {
    let prefixes = "ghs_1234_eyJa.b-c. github_pat_ glpat- gloas- glrtr- glcbt- glft- glimt- glagent- glwt- glsoat- \
        glffct- xoxe.xoxp-1- xwfp- sk_org_ rk_live_ ABSK bedrock-api-key- AQ. 1//0 sk-admin- sk-ant-oat01- npm_ pypi- \
        shpss_ shpca_ doo_v1_ api_org_";
    let tokens: Vec<String> = prefixes
        .split(' ')
        .map(|prefix| format!("see {prefix}{} here", "1aB2".repeat(10)))
        .collect();
    let redacted = vec!["see [REDACTED] here"; tokens.len()];
    assert_eq!(imported(&json!(tokens)), json!(redacted));
}

#[test]
fn cursors_code_and_prose_are_left_alone() {
    let texts = json!([
        "https://example.com/?page_token=abc123def&nextPageToken=abc123def",
        r#"{"next_page_token": "abc123def", "max_tokens": 100000}"#,
        "page_token = abc123def",
        "password: |\n",
        "The secret: always test first. A token = one unit of text.",
        "Password: ask the team for it",
        "Authorization: pending review",
        "Pass the --token flag to log in.",
        "token = read_token()\npassword = self.password\nsecret: str",
        "if token == expected1:",
        r#"input("Password: ") or print("none")"#,
        r#"fetch(url, { credentials: "include" })"#,
        "api_key: ${{ secrets.KEY }}\ntoken: <your-token>",
        "PWD=/srv/app use_auth=true",
        "curl https://example.com && docker run -u 1000:1000 app",
        "curl -u admin:$PASSWORD https://example.com",
        "git+ssh://git@example.com:team/repo@v1",
        ["sort", "-u", "names.txt"],
    ]);
    assert_eq!(imported(&texts), texts);
}

#[test]
fn an_escape_beside_or_inside_a_token_does_not_hide_it() {
    assert_redacted(
        &format!("npm_{}", "7hQ2".repeat(9)),
        &[
            r"echo -e 'a\n§\tb'",
            r#"{\"log\":\"first\\r\\n§\"}"#,
            r"\u003c§\x3e",
            "/login?next=%2Fa%3Fk%3D§%26b",
            "%E2%80%9C§%E2%80%9D é%253D§",
        ],
    );
    assert_redacted(
        "Zq7%2FXw2%2BKp9Lm4Zq7Xw2",
        &[
            "u=Authorization%3A%20Bearer%20§%0Ab",
            "next=%3Faccess_token%3D§%26page%3D2",
            "db=mysql%3A%2F%2Fme%3A§%40example.com",
        ],
    );
    let plain = json!([r"C:\new\token 100% %zz %é \u12 \", "%3Fpage_token%3Dabc123"]);
    assert_eq!(imported(&plain), plain);
}

#[test]
fn a_token_goes_from_a_tools_name() {
    let dir = Dir::new();
    let tool = format!("use ghp_{}", "7hQ2".repeat(9));
    dir.lines("a.jsonl", json!([{ "tool": tool }]));
    assert_eq!(dir.run("import a.jsonl").json()["tool"], "use [REDACTED]");
}

#[test]
fn arguments_that_redaction_makes_too_large_are_left_out() {
    let dir = Dir::new();
    let args = json!({ "text": "x".repeat(62 << 20), "list": vec![json!({ "a": 1 }); 200_000] });
    dir.lines("a.jsonl", json!([{ "tool": "t", "args": args }]));
    let ran = dir.run("import a.jsonl --no-redact --redact args.list.a");
    assert_eq!(ran.says("too large").json()["args_recorded"], false);
}
