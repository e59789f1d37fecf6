//! Values to pixels, and round values to mark.

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Axis {
    pub range: [f64; 2],
    pub pixels: [f64; 2],
    pub logarithmic: bool,
}

impl Axis {
    fn scaled(&self, value: f64) -> f64 {
        if self.logarithmic { value.log10() } else { value }
    }

    pub fn at(&self, value: f64) -> f64 {
        let ([low, high], [from, to]) = (self.range.map(|end| self.scaled(end)), self.pixels);
        let along = if high > low { (self.scaled(value) - low) / (high - low) } else { 0.5 };
        // Far enough out to keep a clipped line's slope, near enough to stay finite.
        from + (to - from) * along.clamp(-1e6, 1e6)
    }

    /// The value at a pixel, or at the nearer end.
    pub fn value(&self, pixel: f64) -> f64 {
        self.along(((pixel - self.pixels[0]) / (self.pixels[1] - self.pixels[0])).clamp(0.0, 1.0))
    }
    /// The value a fraction of the way along.
    pub fn along(&self, fraction: f64) -> f64 {
        let [low, high] = self.range.map(|end| self.scaled(end));
        let scaled = low + (high - low) * fraction;
        if self.logarithmic { 10f64.powf(scaled) } else { scaled }
    }

    /// Round values at least `spacing` pixels apart.
    pub fn ticks(&self, spacing: f64) -> Vec<f64> {
        let [low, high] = self.range.map(|end| self.scaled(end));
        if self.logarithmic && high - low < 1.5 {
            return Self { logarithmic: false, ..*self }.ticks(spacing);
        }
        let least = (high - low) * spacing / (self.pixels[1] - self.pixels[0]).abs();
        let least = if self.logarithmic { least.max(1.0) } else { least };
        let unit = 10f64.powf(least.log10().floor());
        let step = [1.0, 2.0, 5.0, 10.0].map(|it| it * unit).into_iter().find(|it| *it >= least);
        let Some(step) = step.filter(|step| step.is_normal()) else { return vec![self.range[0]] };
        let first = (low / step - 1e-9).ceil();
        let ticks = (0..100).map(|k| (first + f64::from(k)) * step);
        let ticks = ticks.take_while(|tick| *tick <= high + step * 1e-9);
        ticks.map(|tick| if self.logarithmic { 10f64.powf(tick) } else { tick }).collect()
    }
}

/// A round value in as few characters as will do.
pub fn tick_text(value: f64) -> String {
    let value: f64 = format!("{value:.12e}").parse().unwrap_or(value) + 0.0;
    let (plain, power) = (value.to_string(), format!("{value:e}"));
    (if plain.len() > power.len() + 2 { power } else { plain }).replace('-', "−")
}

/// The least and greatest of `values`.
pub fn extent(values: impl IntoIterator<Item = f64>) -> Option<[f64; 2]> {
    let finite = values.into_iter().filter(|value| value.is_finite());
    finite.map(|x| [x, x]).reduce(|[low, high], [x, _]| [low.min(x), high.max(x)])
}

/// A range with a margin, opened out if it holds only one value.
pub fn padded(extent: Option<[f64; 2]>) -> [f64; 2] {
    let [low, high] = extent.unwrap_or([0.0, 1.0]);
    let size = low.abs().max(high.abs());
    let margin = match high - low {
        width if width > 1e-11 * size => 0.08 * width,
        _ if size > 0.0 => 0.1 * size,
        _ => 1.0,
    };
    [low - margin, high + margin]
}
