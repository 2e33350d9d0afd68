//! The operator table, shared by the parser and the printer.

/// The priority of a whole clause.
pub(crate) const CLAUSE: u32 = 1200;
/// The highest priority of an argument or list item: just under the comma's.
pub(crate) const ARGUMENT: u32 = 999;

/// An operator's own priority, and the highest that each operand may have.
#[derive(Clone, Copy)]
pub(crate) struct Infix {
    pub(crate) priority: u32,
    pub(crate) left: u32,
    pub(crate) right: u32,
}

pub(crate) fn infix(name: &str) -> Option<Infix> {
    let neither = |priority| Infix { priority, left: priority - 1, right: priority - 1 };
    let rightward = |priority| Infix { right: priority, ..neither(priority) };
    let leftward = |priority| Infix { left: priority, ..neither(priority) };
    Some(match name {
        ":-" => neither(CLAUSE),
        "::" => neither(1150),
        "where" => neither(1120),
        ";" => rightward(1100),
        "->" => rightward(1050),
        "," => rightward(1000),
        "is" | "=" | "\\=" | "==" | "\\==" | "<" | ">" | "=<" | ">=" | "=:=" | "=\\=" | "@<"
        | "@>" | "@=<" | "@>=" | "=.." => neither(700),
        "+" | "-" | "/\\" | "\\/" | "xor" => leftward(500),
        "*" | "/" | "//" | "mod" | "rem" | "div" | ">>" | "<<" => leftward(400),
        "**" | "^" => rightward(200),
        _ => return None,
    })
}

/// The priority of a prefix operator, which is also the highest that its operand may have.
pub(crate) fn prefix(name: &str) -> Option<u32> {
    match name {
        ":-" => Some(CLAUSE),
        "\\+" | "~" => Some(900),
        "-" | "+" => Some(200),
        _ => None,
    }
}
