//! The binary, run from an empty folder.

mod bench;
mod commands;
mod errors;
mod formats;
mod game_log;
mod learn;
mod manual;
mod play;
mod review;
mod robocup;
mod stress;
mod sweep;
mod tune;
mod whatif;

use std::io::{Seek, Write};
use std::process::Command;

struct Folder(tempfile::TempDir);

struct Output {
    status: i32,
    stdout: String,
    stderr: String,
}

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn with(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
        self
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn consa(&self, args: &[&str]) -> Output {
        self.fed(args, b"")
    }

    fn fed(&self, args: &[&str], input: &[u8]) -> Output {
        let mut stdin = tempfile::tempfile().unwrap();
        stdin.write_all(input).and_then(|()| stdin.rewind()).unwrap();
        let output = Command::new(env!("CARGO_BIN_EXE_consa"))
            .args(args)
            .stdin(stdin)
            .current_dir(self.0.path())
            .output()
            .unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Output {
            status: output.status.code().unwrap(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    /// The output of a command that must succeed with no warning.
    #[track_caller]
    fn ok(&self, args: &[&str]) -> String {
        let output = self.consa(args);
        assert_eq!((output.status, output.stderr.as_str()), (0, ""), "{args:?}");
        output.stdout
    }

    #[track_caller]
    fn json(&self, args: &[&str]) -> serde_json::Value {
        serde_json::from_str(&self.ok(&[args, &["--json"]].concat())).unwrap()
    }
}
