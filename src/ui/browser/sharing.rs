//! Links for other people, and the clipboard.

use leptos::{prelude::*, task::spawn_local};

use super::{address, view};
use crate::ui::state::{App, Mode, Notice};

/// Where shared links point, if not at this page.
const PUBLIC_URL: Option<&str> = option_env!("PRIORWISE_PUBLIC_URL");

fn public_url() -> Option<&'static str> {
    PUBLIC_URL.filter(|url| !url.is_empty())
}

/// A link to the page as it stands, if it fits in one.
pub fn link(app: App, mode: Mode, asking: bool) -> Option<String> {
    let here = location().href().unwrap_or_default();
    let base = public_url().unwrap_or(here.split('#').next().unwrap_or_default());
    Some(format!("{base}{}", address::fragment(app, &view::write(app, mode, asking))?))
}

/// What to say of links that nobody else can open.
pub fn link_caveat() -> &'static str {
    match location().hostname().unwrap_or_default().as_str() {
        "localhost" | "127.0.0.1" | "[::1]" if public_url().is_none() => {
            " It works only on this computer: others need a hosted copy of Priorwise."
        }
        _ => "",
    }
}

/// Copies a link, or text with one in it; `None` is a link that would be too long.
pub fn copy(app: App, what: &'static str, text: Option<String>) {
    let Some(text) = text else { return app.notice.set(Some(Notice::TooLarge)) };
    spawn_local(async move {
        // A page served over plain HTTP has no clipboard.
        let clipboard = || window().navigator().clipboard();
        if window().is_secure_context() && clipboard().write_text(&text).await.is_ok() {
            app.notice.set(Some(Notice::Done(format!("{what} copied.{}", link_caveat()))));
        } else {
            app.complain("The browser would not copy it. Copy it from its box under Share.".into());
        }
    });
}
