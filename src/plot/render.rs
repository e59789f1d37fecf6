//! Drawings onto plotters backends.

use plotters::element::{DashedPathElement, PathElement, Polygon, Text};
use plotters::prelude::{Color, DrawingAreaErrorKind, DrawingBackend, IntoDrawingArea, RGBColor};
use plotters::style::text_anchor::{HPos, Pos, VPos};
use plotters::style::{IntoFont, TextStyle};

use plotters_svg::SVGBackend;

use super::drawing::{Align, FONT_SIZE, Paint};
use super::{Drawing, Ink, Point, Theme};

/// Backend units to a CSS pixel. Plotters has integer coordinates, on which curves would wobble.
pub const OVERSAMPLING: f64 = 8.0;

const FONT: &str = "system-ui, sans-serif";

/// The SVG backend divides every font size by this.
const SVG_FONT_SHRINKAGE: f64 = 1.24;

type SetDashes<'a> = &'a dyn Fn(&[i32]);

impl Drawing {
    pub fn to_svg(&self, theme: Theme) -> Option<String> {
        let (width, height) = self.size;
        let units = ((width * OVERSAMPLING) as u32, (height * OVERSAMPLING) as u32);
        let mut svg = String::new();
        let backend = SVGBackend::with_string(&mut svg, units);
        self.render_with_font(backend, theme, FONT_SIZE * SVG_FONT_SHRINKAGE, None).ok()?;
        // The backend escapes markup, but not the characters that XML forbids outright.
        svg.retain(|c| (c >= ' ' || c == '\n') && !matches!(c, '\u{fffe}' | '\u{ffff}'));
        let (_, rest) = svg.split_once(" viewBox")?;
        Some(format!(
            r#"<svg width="{width}" height="{height}" stroke-linejoin="round" viewBox{rest}"#
        ))
    }

    /// The backend must show [`OVERSAMPLING`] of its units as one pixel. `set_dashes` gives its next
    /// lines a pattern, or none, which is far quicker than stroking each dash.
    pub fn render<B: DrawingBackend>(
        &self,
        backend: B,
        theme: Theme,
        set_dashes: SetDashes,
    ) -> Result<(), DrawingAreaErrorKind<B::ErrorType>> {
        self.render_with_font(backend, theme, FONT_SIZE, Some(set_dashes))
    }

    fn render_with_font<B: DrawingBackend>(
        &self,
        backend: B,
        theme: Theme,
        font_size: f64,
        set_dashes: Option<SetDashes>,
    ) -> Result<(), DrawingAreaErrorKind<B::ErrorType>> {
        let units = |pixels: f64| (pixels * OVERSAMPLING).round() as i32;
        let place = |(x, y): Point| (units(x), units(y));
        let colour = |ink: Ink| {
            let [_, red, green, blue] = theme.colour(ink).to_be_bytes();
            RGBColor(red, green, blue)
        };
        let area = backend.into_drawing_area().shrink((0, 0), place(self.size));
        let [dash, gap] = [5.0, 4.0].map(units);
        for shape in &self.shapes {
            let points: Vec<_> = shape.points.iter().copied().map(place).collect();
            let colour = colour(shape.ink).mix(shape.opacity);
            let stroke = |width| colour.stroke_width(units(width) as u32);
            match shape.paint {
                Paint::Fill => area.draw(&Polygon::new(points, colour.filled())),
                Paint::Solid(width) => area.draw(&PathElement::new(points, stroke(width))),
                Paint::Dashed(width) if let Some(set_dashes) = set_dashes => {
                    set_dashes(&[dash, gap]);
                    area.draw(&PathElement::new(points, stroke(width))).map(|()| set_dashes(&[]))
                }
                Paint::Dashed(width) => {
                    area.draw(&DashedPathElement::new(points, dash, gap, stroke(width)))
                }
            }?;
        }
        for label in &self.labels {
            let across = match label.align {
                Align::Left => HPos::Left,
                Align::Centre => HPos::Center,
                Align::Right => HPos::Right,
            };
            let (font, colour) = ((FONT, font_size * OVERSAMPLING).into_font(), colour(label.ink));
            let style = TextStyle::from(font).color(&colour).pos(Pos::new(across, VPos::Center));
            area.draw(&Text::new(label.text.as_str(), place(label.at), style))?;
        }
        area.present()
    }
}
