//! Pinned curves and scores, drawn faintly beneath the current ones.

use super::drawing::Paint;
use super::frame::Frame;
use super::{Curves, Drawing, Ink};

impl Curves<'_> {
    /// Draws these curves as the ghost of `current`, for the designs that both have.
    pub(super) fn haunt(&self, current: &Curves, drawing: &mut Drawing, frame: &Frame) {
        let (panel, [left, right]) = (self.panel, frame.x.pixels);
        let visible = |k: &usize| (frame.x.range[0]..=frame.x.range[1]).contains(&panel.x[*k]);
        let tops = self
            .samples()
            .filter(visible)
            .map(|k| self.prior_top(frame, k, current.peak().max(self.peak())));
        if panel.discrete {
            tops.for_each(|(x, y)| {
                drawing.shape(
                    vec![((x - 13.0).max(left), y), ((x + 13.0).min(right), y)],
                    Ink::Muted,
                    0.8,
                    Paint::Solid(1.5),
                )
            });
        } else {
            drawing.shape(tops.collect(), Ink::Muted, 0.7, Paint::Solid(1.25));
        }
        for (d, design) in current.scenario.designs.iter().enumerate() {
            let Some(own) = self.scenario.designs.iter().position(|it| it.name == design.name)
            else {
                continue;
            };
            let point = |k: usize| {
                Some((panel.x[k], self.mean(own, k)?))
                    .filter(|_| visible(&k) && self.supported(k) && self.is_settled(own, k))
            };
            if panel.discrete {
                for (x, y) in self.samples().filter_map(point).filter(|(_, y)| frame.holds(*y)) {
                    let radius =
                        2.0 + 8.0 * panel.prior[panel.x.partition_point(|it| *it < x)].sqrt();
                    drawing.shape(
                        super::marker(d, frame.at((x, y)), radius + 2.0),
                        Ink::Design(d),
                        0.2,
                        Paint::Fill,
                    );
                }
            } else {
                frame
                    .clipped(self.samples().map(point))
                    .into_iter()
                    .for_each(|line| drawing.shape(line, Ink::Design(d), 0.2, Paint::Solid(6.0)));
            }
            for (level, paint) in
                self.levels(own).into_iter().zip([Paint::Solid(3.0), Paint::Dashed(3.0)])
            {
                if let Some(y) = level.filter(|y| frame.holds(*y)).map(|y| frame.y.at(y)) {
                    drawing.shape(vec![(left, y), (right, y)], Ink::Design(d), 0.2, paint);
                }
            }
        }
    }
}
