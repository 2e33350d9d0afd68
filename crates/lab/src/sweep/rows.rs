//! Files of runs: `runs.csv`, and the shards' own. A row is one line, and counts once it is whole.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use super::Manifest;
use super::folder::open_locked;
use super::stretch::Stretch;
use crate::Error;
use crate::bench::Outcome;
use crate::files::cannot;
use crate::statistics::tidy;

/// One run's line.
pub(super) struct Row {
    pub(super) run: u64,
    /// None, if it failed.
    pub(super) measures: Option<Vec<f64>>,
    pub(super) line: Vec<u8>,
}

/// A line of CSV. Text that a spreadsheet would take for a formula gets a `'` in front.
pub(super) fn line(cells: impl IntoIterator<Item = String>) -> Vec<u8> {
    let inert = |cell: String| {
        let is_formula = cell.trim_start().starts_with(['=', '+', '-', '@'])
            && !cell.parse().is_ok_and(f64::is_finite);
        format!("{}{}", if is_formula { "'" } else { "" }, cell.replace(char::is_control, " "))
    };
    let mut writer = csv::WriterBuilder::new().buffer_capacity(256).from_writer(Vec::new());
    writer.write_record(cells.into_iter().map(inert)).expect("a vector takes any bytes");
    writer.into_inner().expect("a vector takes any bytes")
}

impl Manifest {
    /// The columns' names. One that would stand twice is marked with what it is.
    pub(super) fn columns(&self) -> Vec<String> {
        let mut columns: Vec<String> = ["run", "seed", "status", "reason"].map(String::from).into();
        let varied = self.vary.0.iter().map(|axis| ("varied", &axis.name));
        for (kind, name) in varied.chain(self.measures.iter().map(|name| ("measure", name))) {
            let column =
                if columns.contains(name) { format!("{kind}:{name}") } else { name.clone() };
            columns.insert(columns.len() - 1, column);
        }
        columns
    }

    pub(super) fn varied_columns(&self) -> impl Iterator<Item = String> {
        self.columns().into_iter().skip(3).take(self.vary.0.len())
    }

    pub(super) fn row(&self, run: u64, outcome: &Outcome) -> Vec<u8> {
        let (seed, point) = self.locate(run);
        let (status, measures, reason) = match outcome {
            Ok(measures) => (
                "ok",
                measures.iter().map(|value| (value + 0.0).to_string()).collect(),
                String::new(),
            ),
            Err(reason) => ("failed", vec![String::new(); self.measures.len()], reason.clone()),
        };
        line(
            [
                vec![run.to_string(), seed.to_string(), status.to_owned()],
                self.vary.values(point),
                measures,
                vec![reason],
            ]
            .concat(),
        )
    }

    fn parse(&self, cells: &csv::StringRecord) -> Option<Row> {
        let run = cells.get(0)?.parse().ok().filter(|run| (1..=self.runs()).contains(run))?;
        let figures = || {
            cells
                .iter()
                .skip(3 + self.vary.0.len())
                .take(self.measures.len())
                .map(|cell| cell.parse().ok().filter(|figure: &f64| figure.is_finite()))
        };
        let outcome = match cells.get(2)? {
            "ok" => Ok(figures().collect::<Option<_>>()?),
            "failed" => Err(cells.iter().next_back()?.to_owned()),
            _ => return None,
        };
        let (seed, point) = self.locate(run);
        let is_in_place = cells.get(1)?.parse() == Ok(seed)
            && self
                .vary
                .values(point)
                .iter()
                .zip(cells.iter().skip(3))
                .all(|(value, cell)| is_saved_as(value, cell));
        // A stray quote makes one cell of all the lines after it.
        let is_one_line = !cells.as_slice().contains('\n');
        // The line is made anew, so that one which a spreadsheet has saved compares as it was.
        (is_in_place && is_one_line).then(|| Row {
            run,
            line: self.row(run, &outcome),
            measures: outcome.ok(),
        })
    }

    /// A file's whole rows, in its own order.
    pub(super) fn read_rows(
        &self,
        path: &Path,
    ) -> Result<impl Iterator<Item = Result<Row, Error>> + use<'_>, Error> {
        let length = File::open(path)
            .and_then(|mut file| self.whole_length(&mut file))
            .map_err(cannot("read", path))?;
        let whole = Stretch { path: path.to_owned(), unread: 0..length };
        let (mut reader, path) = (csv::Reader::from_reader(whole), path.to_owned());
        let is_ours = reader
            .headers()
            .is_ok_and(|header| line(header.iter().map(String::from)) == line(self.columns()));
        if length > 0 && !is_ours {
            let header = String::from_utf8_lossy(&line(self.columns())).trim_end().to_owned();
            return Err(Error::bad(
                format_args!("`{}` does not have this sweep's columns", path.display()),
                format_args!("save it with commas, and with just these: {header}"),
            ));
        }
        Ok(reader.into_records().map(move |record| {
            let damaged = |position: Option<&csv::Position>| {
                let line = position.map_or(0, csv::Position::line);
                Error::bad(
                    format_args!("line {line} of `{}` is not a row of this sweep", path.display()),
                    "mend or delete that line, and the sweep will run whatever is missing",
                )
            };
            match record {
                Ok(cells) => self.parse(&cells).ok_or_else(|| damaged(cells.position())),
                Err(error) if error.is_io_error() => Err(cannot("read", &path)(error.into())),
                Err(error) => Err(damaged(error.position())),
            }
        }))
    }

    /// The length of a file without any torn row at its end.
    fn whole_length(&self, file: &mut File) -> io::Result<u64> {
        const LONGEST_LINE: u64 = 1 << 20;
        let mut length = file.metadata()?.len().saturating_sub(LONGEST_LINE);
        file.seek(SeekFrom::Start(length))?;
        let (mut tail, mut line) = (BufReader::new(&*file), Vec::new());
        while tail.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
            length += std::mem::take(&mut line).len() as u64;
        }
        // A good run's last cell is empty, so its row is whole even with no line break.
        let last = csv::ReaderBuilder::new()
            .has_headers(false)
            .from_reader(&line[..])
            .into_records()
            .next();
        let is_whole = last
            .and_then(Result::ok)
            .filter(|cells| cells.len() == self.columns().len() && &cells[2] == "ok");
        Ok(length + is_whole.map_or(0, |_| line.len() as u64))
    }
}

/// Whether a cell holds a value, as written or as a spreadsheet would save it.
pub(super) fn is_saved_as(value: &str, cell: &str) -> bool {
    let bare =
        |text: &str| text.trim_start_matches('\'').replace(char::is_control, " ").to_lowercase();
    match (value.parse::<f64>(), cell.parse::<f64>()) {
        (Ok(value), Ok(cell)) => tidy(value) == tidy(cell),
        _ => bare(value) == bare(cell),
    }
}

/// A file that rows are being added to.
pub(super) struct Appender {
    file: File,
    path: PathBuf,
    length: u64,
}

impl Appender {
    /// Opens a file for this process alone, and cuts off any row that was left half written.
    pub(super) fn open(path: PathBuf, manifest: &Manifest) -> Result<Self, Error> {
        let mut file = open_locked(&path, true, &path)?;
        let length = manifest
            .whole_length(&mut file)
            .and_then(|length| file.set_len(length).map(|()| length))
            .map_err(cannot("write", &path))?;
        let mut last = [b'\n'];
        if length > 0 {
            file.seek(SeekFrom::End(-1))
                .and_then(|_| file.read_exact(&mut last))
                .map_err(cannot("read", &path))?;
        }
        let mut appender = Self { file, path, length };
        if length == 0 {
            appender.add(&line(manifest.columns()))?;
        } else if last != *b"\n" {
            appender.add(b"\n")?;
        }
        Ok(appender)
    }

    pub(super) fn add(&mut self, line: &[u8]) -> Result<(), Error> {
        if let Err(error) = self.file.write_all(line) {
            // If even this fails, the next run cuts the torn row off.
            let _ = self.file.set_len(self.length);
            return Err(cannot("write", &self.path)(error));
        }
        self.length += line.len() as u64;
        Ok(())
    }
}
