//! Compiles `public/lessons` into the site that Trunk is building.

use std::{env, error::Error, fs, path::Path, process::ExitCode};

use priorwise::course;

fn main() -> ExitCode {
    let Err(error) = run() else { return ExitCode::SUCCESS };
    eprintln!("lessons: {error}");
    ExitCode::FAILURE
}

fn run() -> Result<(), Box<dyn Error>> {
    let site = env::var_os("TRUNK_STAGING_DIR").ok_or("Trunk runs this; try `make dist`")?;
    let folder = Path::new(&site).join("lessons");
    fs::create_dir_all(&folder)?;
    for (name, pages) in
        course::compile(&|file| fs::read_to_string(Path::new("public/lessons").join(file)))?
    {
        fs::write(folder.join(name + ".json"), serde_json::to_string(&pages)?)?;
    }
    Ok(())
}
