# shellcheck shell=bash source=.ci/common.sh
# Each way to install gives a binary that does the main job.
. "$SOURCE/.ci/common.sh"

cargo install --quiet --locked --git "file://$SOURCE" --root from-git

cargo package --quiet --locked --no-verify --allow-dirty --manifest-path "$SOURCE/Cargo.toml"
tar -xzf "$CARGO_TARGET_DIR"/package/mcp-policy-*.crate
cargo install --quiet --locked --path mcp-policy-*/ --root from-package

maturin build --quiet --release --manifest-path "$SOURCE/Cargo.toml" --out wheels
python3 -m venv from-wheel
from-wheel/bin/pip install --quiet --no-index wheels/*.whl

enter_project
for way in git package wheel; do
  expect 0 "no findings" "../from-$way/bin/policy" lint
  expect 0 " 0 failed" "../from-$way/bin/policy" test
done
