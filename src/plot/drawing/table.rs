//! A figure's data, for those who cannot see it or want the numbers.

use super::Drawing;
use crate::report::number;
use crate::search::Map;

/// Columns under their titles. The first one names the rows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table(Vec<(String, Vec<Cell>)>);

/// A number is written out only if the table is opened, since figures are redrawn on every frame.
#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    Number(f64),
    Words(String),
}

impl Cell {
    pub fn text(&self) -> String {
        match self {
            Self::Number(value) => number(*value),
            Self::Words(words) => words.clone(),
        }
    }
}

impl From<f64> for Cell {
    fn from(value: f64) -> Self {
        Self::Number(value)
    }
}

impl From<Option<f64>> for Cell {
    fn from(value: Option<f64>) -> Self {
        value.map_or_else(|| Self::Words("none".into()), Self::Number)
    }
}

impl From<String> for Cell {
    fn from(words: String) -> Self {
        Self::Words(words)
    }
}

impl Table {
    pub fn column<C: Into<Cell>>(&mut self, title: &str, cells: impl IntoIterator<Item = C>) {
        self.0.push((title.into(), cells.into_iter().map(Into::into).collect()));
    }

    /// A row for each setting up, and a column for each one across. `cell` takes the column first.
    pub fn grid([across, up]: [(&str, &[f64]); 2], cell: &dyn Fn(usize, usize) -> Cell) -> Self {
        let mut table = Self::default();
        table.column(up.0, up.1.iter().copied());
        for (column, x) in across.1.iter().enumerate() {
            let title = format!("{} = {}", across.0, number(*x));
            table.column(&title, (0..up.1.len()).map(|row| cell(column, row)));
        }
        table
    }

    /// The values over two factors, which have these titles.
    pub fn of_map(map: &Map, titles: [&str; 2]) -> Self {
        let axes = [0, 1].map(|k| (titles[k], &map.axes[k].settings[..]));
        Self::grid(axes, &|column, row| map.values[row][column].into())
    }
}

impl Drawing {
    /// The table as text, titles first. A figure without one has its readouts.
    pub fn data(&self) -> Vec<Vec<String>> {
        let Table(columns) = &self.table;
        let Some((_, first)) = columns.first() else {
            let readouts = self.readouts.iter().map(|it| vec![it.text.clone()]);
            return [vec!["Values".into()]].into_iter().chain(readouts).collect();
        };
        let text = |cell: Option<&Cell>| cell.map(Cell::text).unwrap_or_default();
        let row = |k: usize| columns.iter().map(|(_, cells)| text(cells.get(k))).collect();
        let head = columns.iter().map(|(title, _)| title.clone()).collect();
        [head].into_iter().chain((0..first.len()).map(row)).collect()
    }
}
