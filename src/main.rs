fn main() -> std::process::ExitCode {
    mcp_policy::run()
}
