//! Files: the site's own, the user's, and those saved for the user.

use std::time::Duration;

use js_sys::Array;
use leptos::{ev, prelude::*, task::spawn_local};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{
    Blob, DragEvent, File, FileReader, HtmlAnchorElement, HtmlCanvasElement, HtmlInputElement, Url,
};

use crate::plot::{Drawing, Theme};
use crate::scenario::{Fault, Scenario, limits};
use crate::ui::state::App;

/// A file dropped anywhere on the page is opened, rather than replacing the page.
pub fn connect(app: App) {
    window_event_listener(ev::dragover, |event| event.prevent_default());
    window_event_listener(ev::drop, move |event: DragEvent| {
        if let Some(file) = event.data_transfer().and_then(|data| data.files()?.get(0)) {
            event.prevent_default();
            open_file(app, file);
        }
    });
}

/// The text of one of the site's files, or else the host's status, if it answered. The download
/// starts at once.
pub fn fetch(path: &str) -> impl Future<Output = Result<String, Option<u16>>> + use<> {
    let download = window().fetch_with_str(path);
    async move {
        let response: web_sys::Response = download.await.map_err(|_| None)?.unchecked_into();
        let text =
            async { Some(&response).filter(|it| it.ok())?.text().ok()?.await.ok()?.as_string() };
        text.await.ok_or(Some(response.status()))
    }
}
pub fn chosen_file(input: &HtmlInputElement) -> Option<File> {
    let file = input.files()?.get(0);
    // Choosing the same file again must count as a change.
    input.set_value("");
    file
}

/// A table is imported, and anything else is taken for a scenario.
pub fn open_file(app: App, file: File) {
    let name = file.name().to_lowercase();
    if [".csv", ".tsv", ".txt", ".dat", ".xlsx", ".xlsm", ".xls", ".ods"]
        .iter()
        .any(|end| name.ends_with(end))
    {
        return super::tables::import(app, file.name(), file.into());
    }
    app.planning.close_dialog();
    spawn_local(async move {
        match read(&file).await {
            Ok(scenario) => app.open(scenario),
            Err(fault) => app.complain(format!("“{}” could not be opened: {fault}.", file.name())),
        }
    });
}

async fn read(file: &File) -> Result<Scenario, Fault> {
    limits::BYTES.admit(file.size() as usize).map_err(|it| Fault::whole(format!("it is {it}")))?;
    // Unlike `File::text`, a reader heeds a byte-order mark.
    let text = read_with(file, FileReader::read_as_text).await;
    Scenario::from_decoded(&text.map_err(|_| Fault::whole("it cannot be read"))?)
}

pub(super) async fn read_with(
    bytes: &Blob,
    start: fn(&FileReader, &Blob) -> Result<(), JsValue>,
) -> Result<String, JsValue> {
    let reader = FileReader::new()?;
    start(&reader, bytes)?;
    js_sys::Promise::new(&mut |done, _| reader.set_onloadend(Some(&done))).await?;
    reader.result()?.as_string().ok_or(JsValue::NULL)
}

pub(super) fn save_text(app: App, title: &str, extension: &str, text: &str) {
    save(app, title, extension, text_address(text));
}
pub fn save_file(app: App) {
    let draft = app.draft.get_untracked();
    let title = draft.title.as_deref().unwrap_or_default();
    save_text(app, title, "json", &draft.to_pretty_json());
}

#[derive(Clone, Copy)]
pub enum Format {
    Svg,
    Png,
}

impl Format {
    pub fn name(self) -> &'static str {
        ["SVG", "PNG"][self as usize]
    }
}

pub fn save_figure(app: App, title: &str, drawing: &Drawing, format: Format) {
    let theme = app.theme.get_untracked();
    match format {
        Format::Svg => {
            save(app, title, "svg", drawing.to_svg(theme).and_then(|it| text_address(&it)))
        }
        Format::Png => save(app, title, "png", png_address(drawing, theme)),
    }
}

fn png_address(drawing: &Drawing, theme: Theme) -> Option<String> {
    let canvas: HtmlCanvasElement = document().create_element("canvas").ok()?.unchecked_into();
    super::paint(canvas.clone(), drawing, theme, 3.0)?;
    canvas.to_data_url().ok()
}

fn text_address(text: &str) -> Option<String> {
    let blob = Blob::new_with_str_sequence(&Array::of1(&text.into())).ok()?;
    let address = Url::create_object_url_with_blob(&blob).ok()?;
    let expired = address.clone();
    set_timeout(move || drop(Url::revoke_object_url(&expired)), Duration::from_secs(60));
    Some(address)
}

/// Downloads what is at `address`, to a file named after the first words of `title`.
fn save(app: App, title: &str, extension: &str, address: Option<String>) {
    let title = title.to_lowercase();
    let words = title.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let stem = Some(words.take(8).collect::<Vec<_>>().join("-")).filter(|stem| !stem.is_empty());
    let (Some(address), Ok(anchor)) = (address, document().create_element("a")) else {
        return app.complain("The browser would not save the file.".into());
    };
    let anchor: HtmlAnchorElement = anchor.unchecked_into();
    anchor.set_href(&address);
    anchor.set_download(&format!("{}.{extension}", stem.as_deref().unwrap_or("scenario")));
    anchor.click();
}
