//! `scripts/split-page.sh` needs the page's relocations, to see what refers to what.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var_os("CARGO_FEATURE_PAGE").is_some() {
        println!("cargo::rustc-link-arg-bin=app=--emit-relocs");
    }
}
