//! Asking why of a log, and drawing it.

use std::path::Path;

use consa_engine::Blueprint;

use crate::Error;
use crate::catalog::CATALOG;

/// A log, with the world that it holds.
pub struct Log {
    log: consa_view::Log,
    world: Blueprint,
}

impl Log {
    /// Reads the text that [`Episode::log`](crate::Episode::log) gives.
    ///
    /// # Errors
    /// If it is no log.
    pub fn parse(text: String) -> Result<Self, Error> {
        Self::of(consa_view::Log::parse("the log", text))
    }

    /// Reads a file.
    ///
    /// # Errors
    /// If it cannot be read, or is no log.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::of(consa_view::Log::read(path.as_ref()))
    }

    fn of(log: Result<consa_view::Log, consa_view::Error>) -> Result<Self, Error> {
        let log = log.map_err(Error::fatal)?;
        Ok(Self { world: log.world(&CATALOG).map_err(Error::reported)?, log })
    }

    /// All its lines.
    pub fn text(&self) -> &str {
        self.log.text()
    }

    /// What `consa why` prints: why an agent believed, said or did something, or why not.
    ///
    /// # Errors
    /// If the log has no such agent or frame, or `term` is no term.
    pub fn why(&self, agent: &str, term: &str, frame: Option<u32>) -> Result<String, Error> {
        let answer = consa_view::why(&self.log, &self.world.library, agent, (frame, None), term);
        answer.map_err(|error| Error::fatal(error).survived())
    }

    /// The viewer's page, as `consa report` writes it.
    pub fn page(&self) -> String {
        let mut page = Vec::new();
        consa_view::write_page(&self.log, &self.world.library, &mut page)
            .expect("a vector takes any bytes");
        String::from_utf8(page).expect("the page is text")
    }
}
