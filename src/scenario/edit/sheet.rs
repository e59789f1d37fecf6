//! Every table of a scenario, seen as a rectangle of text cells.

use std::sync::Arc;

use super::{PriorTable, Rows, blank, points::like_above, shares};
use crate::scenario::limits::{self, Limit};
use crate::scenario::{Design, Entry, Place, Scenario, Table};

/// A table; the index counts designs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sheet {
    /// A column for each factor, then the runs or weights if there are any.
    Points(usize),
    Matrix(usize),
    /// The matrices for the points of the prior, one under another.
    Matrices(usize),
    Utilities(usize),
    Prior(PriorTable),
    /// The runs that a search must include.
    Locked,
}

/// A row and a column.
pub type Cell = (usize, usize);

impl Sheet {
    fn design(self, scenario: &Scenario) -> Option<&Design> {
        scenario.designs.get(self.design_index()?)
    }

    fn design_index(self) -> Option<usize> {
        match self {
            Self::Points(d) | Self::Matrix(d) | Self::Matrices(d) | Self::Utilities(d) => Some(d),
            Self::Prior(_) | Self::Locked => None,
        }
    }

    fn order(self, scenario: &Scenario) -> usize {
        self.design(scenario).and_then(Design::order).unwrap_or(1).max(1)
    }

    pub fn columns(self, scenario: &Scenario) -> Vec<String> {
        match self {
            Self::Points(_) => {
                let amounts = self.design(scenario).filter(|design| design.amounts().is_some());
                let amounts = amounts.map(|it| if it.runs.is_some() { "runs" } else { "weight" });
                let factors = scenario.factors().iter().map(|factor| factor.name.clone());
                factors.chain(amounts.map(String::from)).collect()
            }
            Self::Matrix(_) | Self::Matrices(_) => {
                (1..=self.order(scenario)).map(|column| format!("column {column}")).collect()
            }
            Self::Locked => {
                scenario.factors().iter().map(|it| it.name.clone()).chain(["runs".into()]).collect()
            }
            Self::Utilities(_) => vec!["value".into()],
            Self::Prior(PriorTable::Discrete(_)) => vec!["value".into(), "weight".into()],
            Self::Prior(PriorTable::Joint) => (scenario.joint_prior.iter())
                .flat_map(|joint| {
                    let weight = joint.weights.as_ref().map(|_| "weight".into());
                    joint.parameters.iter().cloned().chain(weight)
                })
                .collect(),
        }
    }

    pub fn rows(self, scenario: &Scenario) -> usize {
        let design = self.design(scenario);
        let rows = match self {
            Self::Points(_) => design.and_then(|it| Some(it.points.as_ref()?.len())),
            Self::Matrix(_) => design.and_then(Design::order),
            Self::Matrices(_) | Self::Utilities(_) => {
                design.and_then(Design::table_length).map(|length| length * self.order(scenario))
            }
            Self::Prior(table) => Some(scenario.point_count(table)),
            Self::Locked => scenario.locked().map(|locked| locked.points.len()),
        };
        rows.unwrap_or(0)
    }

    pub fn row_label(self, scenario: &Scenario, row: usize) -> String {
        match self {
            Self::Matrices(_) | Self::Utilities(_) => {
                scenario.point_label(row / self.order(scenario))
            }
            _ => (row + 1).to_string(),
        }
    }

    /// Whether a row belongs to the same matrix as the one above it.
    pub fn continues(self, scenario: &Scenario, row: usize) -> bool {
        matches!(self, Self::Matrices(_)) && !row.is_multiple_of(self.order(scenario))
    }

    /// Each row's share of the total, where the table has valid relative weights.
    pub fn shares(self, scenario: &Scenario) -> Option<Vec<f64>> {
        shares(match self {
            Self::Points(_) => self.design(scenario)?.weights.as_ref()?,
            Self::Prior(PriorTable::Discrete(i)) => scenario.discrete(i)?.1,
            Self::Prior(PriorTable::Joint) => scenario.joint_prior.as_ref()?.weights.as_ref()?,
            _ => return None,
        })
    }

    /// The list that holds a cell, the cell's index in it, and the list's path within the table.
    fn locate(self, scenario: &Scenario, (row, column): Cell) -> Option<(&[Entry], usize, String)> {
        let design = self.design(scenario);
        Some(match self {
            Self::Points(_) if column < scenario.factors().len() => {
                (design?.points.as_ref()?.get(row)?, column, format!("points[{row}]"))
            }
            Self::Points(_) => {
                let key = if design?.runs.is_some() { "runs" } else { "weights" };
                (design?.amounts()?, row, key.into())
            }
            Self::Locked if column < scenario.factors().len() => {
                (scenario.locked()?.points.get(row)?, column, format!("points[{row}]"))
            }
            Self::Locked => (&scenario.locked()?.runs, row, "runs".into()),
            Self::Matrix(_) => {
                (design?.information.as_ref()?.get(row)?, column, format!("information[{row}]"))
            }
            Self::Matrices(_) => {
                let (point, row) = (row / self.order(scenario), row % self.order(scenario));
                let entries = design?.information_table.as_ref()?.get(point)?.get(row)?;
                (entries, column, format!("information_table[{point}][{row}]"))
            }
            Self::Utilities(_) => (design?.utility_table.as_ref()?, row, "utility_table".into()),
            Self::Prior(PriorTable::Discrete(i)) => match (scenario.discrete(i)?, column) {
                ((values, _), 0) => (values, row, "values".into()),
                ((_, weights), _) => (weights, row, "weights".into()),
            },
            Self::Prior(PriorTable::Joint) => match scenario.joint_prior.as_ref()? {
                joint if column < joint.parameters.len() => {
                    (joint.rows.get(row)?, column, format!("rows[{row}]"))
                }
                joint => (joint.weights.as_ref()?, row, "weights".into()),
            },
        })
    }

    pub fn read(self, scenario: &Scenario, cell: Cell) -> String {
        let entry = self.locate(scenario, cell).and_then(|(list, index, _)| list.get(index));
        entry.map(Entry::to_string).unwrap_or_default()
    }

    /// Where the checker reports a cell's faults.
    pub fn place(self, scenario: &Scenario, cell: Cell) -> Option<Place> {
        let (_, index, path) = self.locate(scenario, cell)?;
        let owner = match self {
            Self::Prior(PriorTable::Discrete(i)) => format!("parameters[{i}].prior"),
            Self::Prior(PriorTable::Joint) => "joint_prior".into(),
            Self::Locked => "search.locked".into(),
            _ => format!("designs[{}]", self.design_index()?),
        };
        Some(Place(owner).key(&path).index(index))
    }

    /// The entry in a cell; a row that is too short is filled out to reach it.
    fn entry(self, scenario: &mut Scenario, (row, column): Cell) -> Option<&mut Entry> {
        fn row_of(table: &mut Arc<Table>, row: usize) -> Option<&mut Vec<Entry>> {
            Arc::make_mut(table).get_mut(row)
        }
        let (factors, order) = (scenario.factors().len(), self.order(scenario));
        let (list, index) = match self {
            Self::Points(d) if column < factors => {
                (row_of(scenario.designs.get_mut(d)?.points.as_mut()?, row)?, column)
            }
            Self::Points(d) => (scenario.designs.get_mut(d)?.amounts_mut()?, row),
            Self::Locked => match scenario.search.as_mut()?.locked.as_mut()? {
                locked if column < factors => (locked.points.get_mut(row)?, column),
                locked => (&mut locked.runs, row),
            },
            Self::Matrix(d) => {
                (scenario.designs.get_mut(d)?.information.as_mut()?.get_mut(row)?, column)
            }
            Self::Matrices(d) => {
                let table = Arc::make_mut(scenario.designs.get_mut(d)?.information_table.as_mut()?);
                (table.get_mut(row / order)?.get_mut(row % order)?, column)
            }
            Self::Utilities(d) => (scenario.designs.get_mut(d)?.utility_table.as_mut()?, row),
            Self::Prior(PriorTable::Discrete(i)) => {
                (scenario.discrete_mut(i)?.into_iter().nth(column)?, row)
            }
            Self::Prior(PriorTable::Joint) => match scenario.joint_prior.as_mut()? {
                joint if column < joint.parameters.len() => (row_of(&mut joint.rows, row)?, column),
                joint => (Arc::make_mut(joint.weights.as_mut()?), row),
            },
        };
        list.resize(list.len().max(index + 1), blank());
        list.get_mut(index)
    }

    /// Typing in an information matrix also sets the mirror image of the cell.
    pub fn write(self, scenario: &mut Scenario, (row, column): Cell, text: &str) {
        self.store(scenario, (row, column), text);
        if let Self::Matrix(_) | Self::Matrices(_) = self {
            let within = row % self.order(scenario);
            self.store(scenario, (row - within + column, within), text);
        }
    }

    fn store(self, scenario: &mut Scenario, cell: Cell, text: &str) {
        if let Some(entry) = self.entry(scenario, cell) {
            *entry = Entry::typed(text);
        }
    }

    /// The limit on its rows, if rows can be added and deleted.
    pub fn row_limit(self) -> Option<Limit> {
        match self {
            Self::Points(_) | Self::Locked => Some(limits::POINTS),
            Self::Prior(_) => Some(limits::JOINT_ROWS),
            _ => None,
        }
    }

    pub fn change_rows(self, scenario: &mut Scenario, change: &Rows) {
        let row = vec![blank(); scenario.factors().len()];
        match self {
            Self::Prior(table) => scenario.change_points(table, change),
            Self::Locked => scenario.edit_search(|search| {
                if let Some(locked) = &mut search.locked {
                    change.apply(&mut locked.points, |_| row);
                    change.apply(&mut locked.runs, like_above);
                }
            }),
            Self::Points(d) if d < scenario.designs.len() => {
                let design = &mut scenario.designs[d];
                change.apply(Arc::make_mut(design.points.get_or_insert_default()), |_| row);
                design.amounts_mut().into_iter().for_each(|it| change.apply(it, like_above));
            }
            _ => {}
        }
    }

    /// The cells from one corner to the other, as a spreadsheet would copy them.
    pub fn copy(self, scenario: &Scenario, [first, last]: [Cell; 2]) -> String {
        let line = |row| {
            let cells = (first.1..=last.1).map(|column| self.read(scenario, (row, column)));
            cells.collect::<Vec<_>>().join("\t")
        };
        (first.0..=last.0).map(line).collect::<Vec<_>>().join("\n")
    }

    /// Sets every cell from one corner to the other.
    pub fn fill(self, scenario: &mut Scenario, [first, last]: [Cell; 2], text: &str) {
        for row in first.0..=last.0 {
            (first.1..=last.1).for_each(|column| self.write(scenario, (row, column), text));
        }
    }

    /// The cells of pasted text, less a heading that repeats the titles from `column` on.
    fn block<'a>(self, scenario: &Scenario, column: usize, text: &'a str) -> Vec<Vec<&'a str>> {
        let lines = text.trim_end_matches(['\n', '\r']).lines().flat_map(|line| line.split('\r'));
        let mut block: Vec<Vec<&str>> = lines.map(|line| line.split('\t').collect()).collect();
        let titles = self.columns(scenario);
        let is_title = |(cell, title): (&&str, &String)| cell.trim().eq_ignore_ascii_case(title);
        if block.len() > 1 && block[0].iter().zip(titles.iter().skip(column)).all(is_title) {
            block.remove(0);
        }
        block
    }

    /// Whether pasted text has a heading of its own, or separators other than tabs.
    pub fn needs_reading(self, scenario: &Scenario, text: &str) -> bool {
        let start: String = text.chars().take(1000).collect();
        let block = self.block(scenario, 0, &start);
        let is_word = |cell: &&str| !cell.trim().is_empty() && Entry::typed(cell).number().is_err();
        // In a lone column, "0,5" could be a half or two cells.
        let has_separators = !start.contains('\t') && start.contains([',', ';']);
        text.trim().contains(['\n', '\r'])
            && (has_separators || block.iter().take(1).flatten().any(is_word))
    }

    /// Pastes tab-separated text, adding rows as needed, and gives the last cell that it reached.
    /// A block that does not fit is refused, never cut down.
    pub fn paste(self, scenario: &mut Scenario, at: Cell, text: &str) -> Result<Cell, String> {
        limits::BYTES.admit(text.len())?;
        let (columns, block) = (self.columns(scenario), self.block(scenario, at.1, text));
        let end = (at.0 + block.len(), at.1 + block.iter().map(Vec::len).max().unwrap_or(1));
        if end.1 > columns.len() {
            let (wanted, room) = (end.1 - at.1, columns.len().saturating_sub(at.1));
            return Err(format!("the block has {wanted} columns, and there is room for {room}"));
        }
        let rows = self.rows(scenario);
        if end.0 > rows {
            let limit = self.row_limit().ok_or("the block has more rows than there is room for")?;
            limit.admit(end.0)?;
            self.change_rows(scenario, &Rows::Insert { at: rows, count: end.0 - rows });
        }
        for (row, cells) in (at.0..).zip(block) {
            (at.1..).zip(cells).for_each(|(column, it)| self.store(scenario, (row, column), it));
        }
        Ok((end.0 - 1, end.1 - 1))
    }
}
