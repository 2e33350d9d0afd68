//! Putting a value together again, by way of serde.

use serde::Deserialize;
use serde::de::{
    DeserializeSeed, Deserializer, EnumAccess, IntoDeserializer, SeqAccess, VariantAccess, Visitor,
};

use super::parts::{Place, Unreadable, unzigzag};

/// Gives the next part, which stands in this place.
pub(super) type Source<'s> = dyn FnMut(Place) -> Result<u64, Unreadable> + 's;

/// Reads what stands in one place.
pub(super) struct Reader<'r, 's>(pub(super) &'r mut Source<'s>, pub(super) Place);

/// So many items of a list, which share a place, or fields of a record, which are counted.
struct Row<'r, 's>(Reader<'r, 's>, u64, Option<usize>);

struct Variant<'r, 's>(Reader<'r, 's>, &'static str);

impl Reader<'_, '_> {
    /// Takes a choice or a length, and goes on to what follows it.
    fn list(self) -> Result<(u64, Self), Unreadable> {
        Ok(((self.0)(self.1.head())?, Self(self.0, self.1.at(0))))
    }
}

macro_rules! numbers {
    ($($($method:ident)* => $visit:ident($value:expr)),*) => {$($(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Unreadable> {
            visitor.$visit($value((self.0)(self.1)?))
        }
    )*)*};
}

impl<'de> Deserializer<'de> for Reader<'_, '_> {
    type Error = Unreadable;

    numbers! {
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 => visit_u64(u64::from),
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 => visit_i64(unzigzag),
        deserialize_f32 deserialize_f64 => visit_f64(|it| f64::from_bits(u64::reverse_bits(it)))
    }

    serde::forward_to_deserialize_any!(char bytes byte_buf unit_struct map identifier ignored_any);

    fn is_human_readable(&self) -> bool {
        false
    }

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Unreadable> {
        Err(Unreadable)
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Unreadable> {
        visitor.visit_bool(self.list()?.0 != 0)
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Unreadable> {
        visitor.visit_byte_buf(Vec::deserialize(self)?)
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Unreadable> {
        self.deserialize_str(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Unreadable> {
        match self.list()? {
            (0, _) => visitor.visit_none(),
            (_, inside) => visitor.visit_some(inside),
        }
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Unreadable> {
        visitor.visit_unit()
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &str,
        visitor: V,
    ) -> Result<V::Value, Unreadable> {
        visitor.visit_newtype_struct(Self(self.0, self.1.wrapped(name)))
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Unreadable> {
        let (length, inside) = self.list()?;
        visitor.visit_seq(Row(inside, length, None))
    }

    fn deserialize_tuple<V: Visitor<'de>>(
        self,
        fields: usize,
        visitor: V,
    ) -> Result<V::Value, Unreadable> {
        visitor.visit_seq(Row(self, fields as u64, Some(0)))
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        name: &str,
        fields: usize,
        visitor: V,
    ) -> Result<V::Value, Unreadable> {
        Self(self.0, Place::of(name, 0)).deserialize_tuple(fields, visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        fields: &[&str],
        visitor: V,
    ) -> Result<V::Value, Unreadable> {
        self.deserialize_tuple_struct(name, fields.len(), visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value, Unreadable> {
        visitor.visit_enum(Variant(self, name))
    }
}

impl<'de> SeqAccess<'de> for Row<'_, '_> {
    type Error = Unreadable;

    fn next_element_seed<T: DeserializeSeed<'de>>(
        &mut self,
        seed: T,
    ) -> Result<Option<T::Value>, Unreadable> {
        let Self(Reader(source, place), left, field) = self;
        let Some(rest) = left.checked_sub(1) else { return Ok(None) };
        let place = field.map_or(*place, |field| place.at(field));
        (*left, *field) = (rest, field.map(|field| field + 1));
        seed.deserialize(Reader(*source, place)).map(Some)
    }
}

impl<'de, 'r, 's> EnumAccess<'de> for Variant<'r, 's> {
    type Error = Unreadable;
    type Variant = Reader<'r, 's>;

    fn variant_seed<V: DeserializeSeed<'de>>(
        self,
        seed: V,
    ) -> Result<(V::Value, Reader<'r, 's>), Unreadable> {
        let (variant, Reader(source, _)) = self.0.list()?;
        let chosen = seed.deserialize(variant.into_deserializer())?;
        Ok((chosen, Reader(source, Place::of(self.1, variant as u32))))
    }
}

impl<'de> VariantAccess<'de> for Reader<'_, '_> {
    type Error = Unreadable;

    fn unit_variant(self) -> Result<(), Unreadable> {
        Ok(())
    }

    fn newtype_variant_seed<T: DeserializeSeed<'de>>(
        self,
        seed: T,
    ) -> Result<T::Value, Unreadable> {
        seed.deserialize(self)
    }

    fn tuple_variant<V: Visitor<'de>>(
        self,
        fields: usize,
        visitor: V,
    ) -> Result<V::Value, Unreadable> {
        self.deserialize_tuple(fields, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: &[&str],
        visitor: V,
    ) -> Result<V::Value, Unreadable> {
        self.deserialize_tuple(fields.len(), visitor)
    }
}
