//! Prints any binary or JSON file as JSON, or converts it, without the types that wrote it.
//!
//! ```sh
//! cargo run --example inspect -- FILE                 # print it
//! cargo run --example inspect -- FILE OUTPUT.json     # convert it to JSON
//! cargo run --example inspect -- FILE OUTPUT          # convert it to binary
//! ```

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use uobject::serial::{Archive, Format, Limits};

fn convert(input: &Path, format: Format) -> uobject::Result<Vec<u8>> {
    let archive = Archive::parse(std::fs::read(input)?, Limits::new())?;
    let (objects, imports) = (archive.classes().len(), archive.imports().count());
    eprintln!("{:?} file; objects: {objects}, imports: {imports}", archive.format());
    archive.convert(format)
}

fn run(input: &Path, output: Option<&PathBuf>) -> uobject::Result<()> {
    let is_json = output.is_none_or(|path| path.extension().is_some_and(|end| end == "json"));
    let format = if is_json { Format::Json } else { Format::Binary };
    let bytes = convert(input, format).map_err(|error| error.in_file(input))?;
    match output {
        Some(path) => {
            std::fs::write(path, bytes).map_err(|error| uobject::Error::from(error).in_file(path))
        }
        None => Ok(std::io::stdout().write_all(&[&bytes[..], b"\n"].concat())?),
    }
}

fn main() -> ExitCode {
    let paths: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let ([input] | [input, _]) = &paths[..] else {
        eprintln!("usage: inspect FILE [OUTPUT]\nOUTPUT is JSON if it ends in .json, else binary.");
        return ExitCode::from(2);
    };
    if let Err(error) = run(input, paths.get(1)) {
        eprintln!("{error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
