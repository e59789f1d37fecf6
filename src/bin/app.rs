//! The page.

fn main() {
    priorwise::ui::mount();
}
