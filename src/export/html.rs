//! Markup that can only be built from escaped text.

use crate::formula::parse;
use crate::plot::{Drawing, Point, Theme, poster};

#[derive(Default)]
pub struct Html(String);

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

impl Html {
    /// A whole document, which can neither fetch nor run anything.
    pub fn document(self, title: &str, style: &'static str) -> String {
        let policy = "default-src 'none'; style-src 'unsafe-inline'";
        format!(
            "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
             <meta http-equiv=\"Content-Security-Policy\" content=\"{policy}\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <title>{}</title>\n<style>\n{style}</style>\n<main>\n{}</main>\n</html>\n",
            escaped(title),
            self.0
        )
    }

    pub fn text(&mut self, tag: &'static str, text: &str) {
        self.0 += &format!("<{tag}>{}</{tag}>\n", escaped(text));
    }

    pub fn link(&mut self, address: &str) {
        self.0 += &format!("<p class=\"link\"><a href=\"{0}\">{0}</a></p>\n", escaped(address));
    }

    /// Typeset, and then as typed so that it can be copied.
    pub fn formula(&mut self, name: &str, formula: &str) {
        let typeset = parse(formula).map(|expr| expr.to_mathml()).unwrap_or_default();
        self.0 += &format!(
            "<p class=\"formula\"><span>{} = {typeset}</span> <code>{}</code></p>\n",
            escaped(name),
            escaped(formula)
        );
    }

    /// The first row is the heading.
    pub fn table(&mut self, caption: &str, rows: &[Vec<String>]) {
        let row = |tag: &str, cells: &Vec<String>| {
            let cell = |text: &String| {
                let tag = if text.is_empty() { "td" } else { tag };
                // A number must not wrap, nor a short name.
                let class =
                    if tag == "td" && text.chars().count() < 20 { " class=\"short\"" } else { "" };
                format!("<{tag}{class}>{}</{tag}>", escaped(text))
            };
            format!("<tr>{}</tr>\n", cells.iter().map(cell).collect::<String>())
        };
        let caption = Some(caption)
            .filter(|it| !it.is_empty())
            .map(|it| format!("<caption>{}</caption>", escaped(it)));
        let body: String = rows[1..].iter().map(|cells| row("td", cells)).collect();
        self.0 += &format!(
            "<table>{}<thead>{}</thead><tbody>\n{body}</tbody></table>\n",
            caption.unwrap_or_default(),
            row("th", &rows[0])
        );
    }

    pub fn figure(&mut self, titles: [&str; 2], draw: &dyn Fn(Point) -> Option<Drawing>) {
        let drawn = poster(titles, draw)
            .and_then(|it| Some((it.to_svg(Theme::Light)?, escaped(&it.summary))));
        if let Some((svg, summary)) = drawn {
            self.0 += &format!(
                "<div class=\"figure\" role=\"img\" aria-label=\"{summary}\">{svg}</div>\n"
            );
        }
    }
}
