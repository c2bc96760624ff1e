//! The program, as a user runs it.

mod interpret;
mod opt;

use std::fs;
use std::path::PathBuf;
use std::process::Output;

use tempfile::TempDir;
use umbrir_tests::shaders;

const LIGHTING: &str = "lighting.frag";

/// A folder to run in, which starts with the lighting shader as `in.spv`.
struct Sandbox(TempDir);

impl Sandbox {
    fn new() -> Self {
        let sandbox = Self(TempDir::new().unwrap());
        sandbox.write("in.spv", binary(LIGHTING));
        sandbox
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn names_in(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<_> =
            entries.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// Runs `umbrir`, which must exit with `code`.
    #[track_caller]
    fn pipe(&self, code: i32, arguments: &str, input: &[u8]) -> Output {
        let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_umbrir"));
        command.current_dir(&self.0).args(arguments.split_whitespace()).write_stdin(input);
        command.assert().code(code).get_output().clone()
    }

    /// Runs `umbrir`, which must exit with `code` and only print to standard error; returns that.
    #[track_caller]
    fn run(&self, code: i32, arguments: &str) -> String {
        let output = self.pipe(code, arguments, &[]);
        assert_eq!(output.stdout, []);
        String::from_utf8(output.stderr).unwrap()
    }
}

fn binary(name: &str) -> Vec<u8> {
    fs::read(shaders().join(format!("{name}.spv"))).unwrap()
}

#[track_caller]
fn assert_mentions(message: &str, parts: &[&str]) {
    for part in parts {
        assert!(message.contains(part), "no `{part}` in: {message}");
    }
}
