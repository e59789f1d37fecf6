//! A link as a QR code, large enough for the back of a room.

use leptos::prelude::*;
use qrcodegen::{QrCode, QrCodeEcc};

use crate::ui::{browser, controls::when, state::memo};

/// The blank border that scanners need, in modules.
const QUIET: i32 = 4;
/// Past this many modules a side, a phone must be close to the screen.
const DENSE: i32 = 105;

/// The button, and the code that it opens. There is at most one on the page.
pub fn qr_code(link: Signal<Option<String>>) -> AnyView {
    let asked = RwSignal::new(false);
    view! {
        <button class="plain" popovertarget="qr" on:click=move |_| asked.set(true)>"QR code"</button>
        <div id="qr" class="qr" popover="auto" role="dialog" aria-label="QR code">
            {when(memo(move || asked.get()), move || (move || picture(link.get())).into_any())}
            <button class="plain" popovertarget="qr" popovertargetaction="hide">"Close"</button>
        </div>
    }
    .into_any()
}

fn picture(link: Option<String>) -> AnyView {
    let Some(code) = link.and_then(|it| QrCode::encode_binary(it.as_bytes(), QrCodeEcc::Low).ok())
    else {
        let words = "This link is too long for a QR code. Post the link or the scenario’s file on your course page instead.";
        return view! { <p>{words}</p> }.into_any();
    };
    let size = code.size();
    let dark =
        (0..size * size).map(|k| (k % size, k / size)).filter(|&(x, y)| code.get_module(x, y));
    let path: String = dark.map(|(x, y)| format!("M{} {}h1v1h-1z", x + QUIET, y + QUIET)).collect();
    let advice = if size > DENSE {
        "This code is dense, so scan it from close by."
    } else {
        "Scan to open."
    };
    view! {
        <svg viewBox=format!("0 0 {0} {0}", size + 2 * QUIET) role="img" aria-label="QR code of the link">
            <path d=path />
        </svg>
        <p>{advice} {browser::link_caveat()}</p>
    }
    .into_any()
}
