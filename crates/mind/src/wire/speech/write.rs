//! Taking any value apart, by way of serde.

use serde::Serialize;
use serde::ser::{self, Impossible, Serializer};

use super::parts::{Part, Place, Unreadable, zigzag};

/// Adds the parts of what stands in one place.
pub(super) struct Writer<'p>(pub(super) &'p mut Vec<Part>, pub(super) Place);

/// The same for the items of a list, which share a place, or the fields of a record, which are counted.
pub(super) struct Row<'p>(Writer<'p>, Option<usize>);

type Done = Result<(), Unreadable>;

impl<'p> Writer<'p> {
    fn put(self, value: u64) -> Done {
        self.0.push(Part { place: self.1, value });
        Ok(())
    }

    /// Puts a choice or a length, and goes on to what follows it.
    fn head(self, value: usize, inside: Place) -> Self {
        self.0.push(Part { place: self.1.head(), value: value as u64 });
        Self(self.0, inside)
    }

    fn list(self, length: usize) -> Self {
        let inside = self.1.at(0);
        self.head(length, inside)
    }

    fn variant(self, name: &str, variant: u32) -> Self {
        self.head(variant as usize, Place::of(name, variant))
    }
}

macro_rules! numbers {
    ($($method:ident($type:ty) => $value:expr),*) => {$(
        fn $method(self, value: $type) -> Done {
            self.put($value(value))
        }
    )*};
}

macro_rules! rows {
    ($($trait:ident::$method:ident($($name:ty)?)),*) => {$(
        impl ser::$trait for Row<'_> {
            type Ok = ();
            type Error = Unreadable;

            fn $method<T: Serialize + ?Sized>(&mut self, $(_: $name,)? value: &T) -> Done {
                let Self(Writer(parts, place), field) = self;
                let place = field.map_or(*place, |field| place.at(field));
                *field = field.map(|field| field + 1);
                value.serialize(Writer(parts, place))
            }

            fn end(self) -> Done {
                Ok(())
            }
        }
    )*};
}

rows! {
    SerializeSeq::serialize_element(), SerializeTuple::serialize_element(),
    SerializeTupleStruct::serialize_field(), SerializeTupleVariant::serialize_field(),
    SerializeStruct::serialize_field(&'static str), SerializeStructVariant::serialize_field(&'static str)
}

impl<'p> Serializer for Writer<'p> {
    type Ok = ();
    type Error = Unreadable;
    type SerializeSeq = Row<'p>;
    type SerializeTuple = Row<'p>;
    type SerializeTupleStruct = Row<'p>;
    type SerializeTupleVariant = Row<'p>;
    type SerializeStruct = Row<'p>;
    type SerializeStructVariant = Row<'p>;
    type SerializeMap = Impossible<(), Unreadable>;

    numbers! {
        serialize_u8(u8) => u64::from, serialize_u16(u16) => u64::from, serialize_u32(u32) => u64::from,
        serialize_u64(u64) => u64::from, serialize_char(char) => u64::from, serialize_i64(i64) => zigzag,
        serialize_i8(i8) => |it| zigzag(i64::from(it)), serialize_i16(i16) => |it| zigzag(i64::from(it)),
        serialize_i32(i32) => |it| zigzag(i64::from(it)),
        // A round figure has few digits this way round.
        serialize_f64(f64) => |it| f64::to_bits(it).reverse_bits(),
        serialize_f32(f32) => |it| f64::from(it).to_bits().reverse_bits()
    }

    fn is_human_readable(&self) -> bool {
        false
    }

    fn serialize_bool(self, value: bool) -> Done {
        self.list(value.into());
        Ok(())
    }

    fn serialize_str(self, text: &str) -> Done {
        text.as_bytes().serialize(self)
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Done {
        bytes.serialize(self)
    }

    fn serialize_none(self) -> Done {
        self.serialize_bool(false)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Done {
        value.serialize(self.list(1))
    }

    fn serialize_unit(self) -> Done {
        Ok(())
    }

    fn serialize_unit_struct(self, _: &str) -> Done {
        Ok(())
    }

    fn serialize_unit_variant(self, name: &str, variant: u32, _: &str) -> Done {
        self.variant(name, variant).serialize_unit()
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: &str, value: &T) -> Done {
        value.serialize(Self(self.0, self.1.wrapped(name)))
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        name: &str,
        variant: u32,
        _: &str,
        value: &T,
    ) -> Done {
        value.serialize(self.variant(name, variant))
    }

    fn serialize_seq(self, length: Option<usize>) -> Result<Row<'p>, Unreadable> {
        Ok(Row(self.list(length.ok_or(Unreadable)?), None))
    }

    fn serialize_tuple(self, _: usize) -> Result<Row<'p>, Unreadable> {
        Ok(Row(self, Some(0)))
    }

    fn serialize_tuple_struct(self, name: &str, _: usize) -> Result<Row<'p>, Unreadable> {
        Ok(Row(Self(self.0, Place::of(name, 0)), Some(0)))
    }

    fn serialize_struct(self, name: &'static str, fields: usize) -> Result<Row<'p>, Unreadable> {
        self.serialize_tuple_struct(name, fields)
    }

    fn serialize_tuple_variant(
        self,
        name: &str,
        variant: u32,
        _: &str,
        _: usize,
    ) -> Result<Row<'p>, Unreadable> {
        Ok(Row(self.variant(name, variant), Some(0)))
    }

    fn serialize_struct_variant(
        self,
        name: &'static str,
        variant: u32,
        label: &'static str,
        fields: usize,
    ) -> Result<Row<'p>, Unreadable> {
        self.serialize_tuple_variant(name, variant, label, fields)
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Self::SerializeMap, Unreadable> {
        Err(Unreadable)
    }
}
