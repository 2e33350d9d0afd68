//! A map typed as text, with a character for each square cell.

use glam::DVec2;

use super::shape::Shape;

/// The character for open ground.
pub(super) const OPEN: char = '.';

/// The rows, from north to south.
pub(super) struct Grid {
    pub(super) rows: Vec<Vec<char>>,
    /// The side of a cell, in metres.
    cell: f64,
}

impl Grid {
    /// Reads some lines. Blank lines and spaces do not count, so that rows can be indented and spread out.
    pub(super) fn read(text: &str, cell: f64) -> Self {
        let rows = text.lines().map(|line| line.chars().filter(|it| !it.is_whitespace()).collect());
        Self { rows: rows.filter(|row: &Vec<char>| !row.is_empty()).collect(), cell }
    }

    pub(super) fn size(&self) -> DVec2 {
        DVec2::new(self.rows.first().map_or(0, Vec::len) as f64, self.rows.len() as f64) * self.cell
    }

    /// A few rectangles that together cover the cells which have any of some characters.
    pub(super) fn cover(&self, marks: &str) -> Vec<Shape> {
        let is_marked = |row: &Vec<char>| Vec::from_iter(row.iter().map(|&it| marks.contains(it)));
        let (mut left, mut shapes) = (Vec::from_iter(self.rows.iter().map(is_marked)), Vec::new());
        for top in 0..left.len() {
            while let Some(west) = left[top].iter().position(|&it| it) {
                let east = west + left[top][west..].iter().take_while(|&&it| it).count();
                let is_whole = |row: &&mut Vec<bool>| {
                    row.get(west..east).is_some_and(|it| !it.contains(&false))
                };
                let taken = left[top..].iter_mut().take_while(is_whole);
                let height = taken.map(|row| row[west..east].fill(false)).count();
                let corner = |x: usize, row: usize| {
                    DVec2::new(x as f64, (self.rows.len() - row) as f64) * self.cell
                };
                shapes.push(Shape::rectangle(corner(west, top + height), corner(east, top)));
            }
        }
        shapes
    }
}
