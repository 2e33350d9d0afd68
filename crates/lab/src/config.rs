//! Writing a config file.

use std::fmt;

use consa_load::{FORMAT, quoted};

/// What a config is to hold. It displays as the file's text.
#[derive(Default)]
pub struct Config {
    /// Lines that say where it came from.
    pub comments: Vec<String>,
    /// Names, each with its value as a term.
    pub set: Vec<(String, String)>,
    /// Lines of clauses.
    pub rules: Vec<String>,
}

impl Config {
    /// A value as a config has it.
    pub fn literal(value: &str) -> String {
        value
            .parse()
            .ok()
            .filter(|it: &f64| it.is_finite())
            .map_or_else(|| quoted(value), |it| it.to_string())
    }
}

impl fmt::Display for Config {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for line in &self.comments {
            writeln!(f, "// {}", line.replace(char::is_control, " "))?;
        }
        writeln!(f, "Config(\n    format: {FORMAT},")?;
        if !self.set.is_empty() {
            writeln!(f, "    set: {{")?;
            for (name, value) in &self.set {
                writeln!(f, "        {}: {},", quoted(name), Self::literal(value))?;
            }
            writeln!(f, "    }},")?;
        }
        if !self.rules.is_empty() {
            let text = String::from_iter(self.rules.iter().map(|line| format!("        {line}\n")));
            // A raw string ends at the first quote that has as many hashes after it as it began with.
            let mut fences = (0..).map(|count| "#".repeat(count));
            let fence = fences.find(|it| !text.contains(&format!("\"{it}"))).unwrap_or_default();
            writeln!(f, "    rules: r{fence}\"\n{text}    \"{fence},")?;
        }
        writeln!(f, ")")
    }
}
