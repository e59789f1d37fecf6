//! Finishes the site that Trunk is building: its lessons, its schema, and then its service worker.

use std::{collections::BTreeMap, env, error::Error, fs, io, path::Path, process::ExitCode};

use base64::{Engine, engine::general_purpose::STANDARD};
use priorwise::course;
use serde_json::json;
use sha2::{Digest, Sha256};

/// The integrity hash of each file, by its path in the site.
type Files = BTreeMap<String, String>;

fn main() -> ExitCode {
    let Err(error) = run() else { return ExitCode::SUCCESS };
    eprintln!("site: {error}");
    ExitCode::FAILURE
}

fn run() -> Result<(), Box<dyn Error>> {
    let site = env::var_os("TRUNK_STAGING_DIR").ok_or("Trunk runs this; try `make dist`")?;
    let site = Path::new(&site);
    let folder = site.join("lessons");
    fs::create_dir_all(&folder)?;
    for (name, pages) in
        course::compile(&|file| fs::read_to_string(Path::new("public/lessons").join(file)))?
    {
        fs::write(folder.join(name + ".json"), serde_json::to_string(&pages)?)?;
    }
    fs::copy("public/scenario.schema.json", site.join("scenario.schema.json"))?;

    let mut files = Files::new();
    // A development build keeps nothing offline, so that a reload shows each change.
    if env::var("TRUNK_PROFILE")? == "release" {
        list(site, "", &mut files)?;
    }
    let release = json!({"version": integrity(&serde_json::to_vec(&files)?), "files": files});
    let worker = fs::read_to_string("public/offline.js")?;
    Ok(fs::write(site.join("offline.js"), format!("const RELEASE = {release};\n\n{worker}"))?)
}

fn list(folder: &Path, prefix: &str, files: &mut Files) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        match entry.path() {
            // Many hosts will not serve a hidden file.
            _ if name.starts_with('.') => {}
            path if path.is_dir() => list(&path, &format!("{prefix}{name}/"), files)?,
            path => drop(files.insert(format!("{prefix}{name}"), integrity(&fs::read(path)?))),
        }
    }
    Ok(())
}

fn integrity(bytes: &[u8]) -> String {
    format!("sha256-{}", STANDARD.encode(Sha256::digest(bytes)))
}
