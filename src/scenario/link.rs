//! A scenario in a link: `#s=` and its JSON, deflated, in base64url. View state follows as pairs.

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use miniz_oxide::{deflate, inflate};

use super::{Fault, Scenario, limits};

/// Longer links are cut off by mail programs and course pages.
const LONGEST: usize = 32_000;

/// The fragment that holds `scenario`, with its `#`.
pub fn fragment(scenario: &Scenario) -> String {
    let packed = deflate::compress_to_vec(scenario.to_json().as_bytes(), 6);
    format!("#s={}", URL_SAFE_NO_PAD.encode(packed))
}

/// The same, if it is short enough to be passed around.
pub fn short_fragment(scenario: &Scenario) -> Option<String> {
    // Compressing a table that cannot fit would only stall the page.
    (scenario.table_cells() < 2 * LONGEST)
        .then(|| fragment(scenario))
        .filter(|it| it.len() <= LONGEST)
}

/// The value of `key` in the fragment of `link`.
pub fn value<'a>(link: &'a str, key: &str) -> Option<&'a str> {
    let (_, pairs) = link.split_once('#')?;
    pairs.split('&').find_map(|pair| pair.strip_prefix(key)?.strip_prefix('='))
}

/// The scenario in a whole link or a bare fragment.
pub fn decode(link: &str) -> Result<Scenario, Fault> {
    let damaged = || Fault::whole("the link is cut off or damaged; copy the whole of it again");
    let text = value(link, "s").ok_or_else(|| Fault::whole("the link has no #s= part"))?;
    // Mail programs wrap long lines, and some encoders pad.
    let text: String = text.split_whitespace().collect();
    let packed = URL_SAFE_NO_PAD.decode(text.trim_end_matches('=')).map_err(|_| damaged())?;
    let json =
        inflate::decompress_to_vec_with_limit(&packed, limits::BYTES.most).map_err(|e| match e
            .status
        {
            inflate::TINFLStatus::HasMoreOutput => {
                Fault::whole(format!("the link inflates {}", limits::BYTES.refusal()))
            }
            _ => damaged(),
        })?;
    // DEFLATE has no checksum, so most damage shows only as broken JSON.
    let json = String::from_utf8(json).map_err(|_| damaged())?;
    serde_json::from_str::<serde::de::IgnoredAny>(&json).map_err(|_| damaged())?;
    Scenario::from_json(&json)
}
