//! How a type looks as JSON. Each macro writes a table, which one shared function then follows.
//!
//! ```text
//! stored!(Lease { token, until; renewed_at as "renewedAt", ms = 30_000 })
//! ```
//!
//! Fields before the `;` are required. Those after it are left out when blank (`None`, empty,
//! `false`, zero, an enum's first name), and are blank or have the given value when missing.
//! Unknown fields are refused, unless the braces are followed by `..`.

/// A struct's keys, the required ones first.
pub(crate) struct Layout {
    pub(crate) keys: &'static [&'static str],
    pub(crate) required: usize,
    /// Whether unknown keys are passed over.
    pub(crate) is_open: bool,
}

macro_rules! key {
    ($field:ident) => { stringify!($field) };
    ($field:ident $key:literal) => { $key };
    (@layout [$($required:expr),*] [$($optional:expr),*] $($open:tt)?) => {
        &const {
            $crate::json::Layout {
                keys: &[$($required,)* $($optional,)*],
                required: <[&str]>::len(&[$($required),*]),
                is_open: !stringify!($($open)?).is_empty(),
            }
        }
    };
    (@or_blank) => { $crate::json::Decode::blank() };
    (@or_blank $default:expr) => { $default };
}

/// A struct that is written.
macro_rules! encodes {
    ($type:ty {
        $($field:ident $(as $key:literal)?),* $(; $($extra:ident $(as $extra_key:literal)?),*)? $(,)?
    } $($open:tt)?) => {
        impl $crate::json::Encode for $type {
            fn encode(&self, out: &mut $crate::json::Writer) {
                use $crate::json::key;
                let Self { $($field,)* $($($extra,)*)? } = self;
                let layout = key!(@layout [$(key!($field $($key)?)),*] [$($(key!($extra $($extra_key)?)),*)?] $($open)?);
                $crate::json::Encode::encode(&$crate::json::Fields(layout, &[$($field,)* $($($extra,)*)?]), out);
            }
        }
    };
}

/// A struct that is read. A field named in brackets is no part of its JSON.
macro_rules! decodes {
    ($type:ty $([$own:ident])? {
        $($field:ident $(as $key:literal)?),*
        $(; $($extra:ident $(as $extra_key:literal)? $(= $default:expr)?),*)? $(,)?
    } $($open:tt)?) => {
        impl $crate::json::Decode for $type {
            fn blank() -> Self {
                use $crate::json::key;
                Self { $($own: key!(@or_blank),)? $($field: key!(@or_blank),)* $($($extra: key!(@or_blank $($default)?),)*)? }
            }

            fn decode(&mut self, value: &mut $crate::json::Value) -> Result<(), $crate::json::Mismatch> {
                use $crate::json::key;
                let layout = key!(@layout [$(key!($field $($key)?)),*] [$($(key!($extra $($extra_key)?)),*)?] $($open)?);
                $crate::json::read_fields(value, layout, &mut [$(&mut self.$field,)* $($(&mut self.$extra,)*)?])
            }
        }
    };
}

/// A struct that is both written and read.
macro_rules! stored {
    ($($layout:tt)*) => {
        $crate::json::encodes!($($layout)*);
        $crate::json::decodes!($($layout)*);
    };
}

/// An enum whose variants hold nothing, written as a string.
macro_rules! names {
    ($type:ty { $first:ident $first_name:literal $(, $variant:ident $name:literal)* $(,)? }) => {
        impl $crate::json::Encode for $type {
            fn encode(&self, out: &mut $crate::json::Writer) {
                out.string(match self { Self::$first => $first_name, $(Self::$variant => $name,)* });
            }

            fn is_blank(&self) -> bool {
                matches!(self, Self::$first)
            }
        }

        impl $crate::json::Decode for $type {
            fn blank() -> Self {
                Self::$first
            }

            fn decode(&mut self, value: &mut $crate::json::Value) -> Result<(), $crate::json::Mismatch> {
                let place = $crate::json::read_name(value, &[$first_name, $($name),*])?;
                *self = [Self::$first, $(Self::$variant),*].get(place).copied().unwrap_or(Self::$first);
                Ok(())
            }
        }
    };
}

/// Any enum. A variant is written as its name, or as `{ name: content }`.
macro_rules! variants {
    (stored $($layout:tt)*) => {
        $crate::json::variants!(encodes $($layout)*);
        $crate::json::variants!(decodes $($layout)*);
    };
    (encodes $type:ty $(= $blank:expr)?, {
        $($variant:ident $(($content:ident))? $({ $($field:ident $(as $key:literal)?),* $(; $($extra:ident),*)? })? $name:literal),* $(,)?
    }) => {
        impl $crate::json::Encode for $type {
            fn encode(&self, out: &mut $crate::json::Writer) {
                match self {$(
                    Self::$variant $(($content))? $({ $($field,)* $($($extra,)*)? })? => {
                        $crate::json::variants!(@write out $name $($content)? $({ $($field $($key)?),*; $($($extra),*)? })?)
                    }
                )*}
            }
        }
    };
    (decodes $type:ty = $blank:expr, {
        $($variant:ident $(($content:ident))? $({ $($field:ident $(as $key:literal)?),* $(; $($extra:ident),*)? })? $name:literal),* $(,)?
    }) => {
        impl $crate::json::Decode for $type {
            fn blank() -> Self {
                $blank
            }

            fn decode(&mut self, value: &mut $crate::json::Value) -> Result<(), $crate::json::Mismatch> {
                $crate::json::read_variant(value, &[$($name),*], &mut |name, content| {
                    $(if name == $name {
                        $(let $content = $crate::json::Decode::blank();)?
                        $($(let $field = $crate::json::Decode::blank();)* $($(let $extra = $crate::json::Decode::blank();)*)?)?
                        *self = Self::$variant $(($content))? $({ $($field,)* $($($extra,)*)? })?;
                        if let Self::$variant $(($content))? $({ $($field,)* $($($extra,)*)? })? = self {
                            return $crate::json::variants!(@read content $($content)? $({ $($field $($key)?),*; $($($extra),*)? })?);
                        }
                    })*
                    Ok(())
                })
            }
        }
    };
    (@write $out:ident $name:literal) => { $out.string($name) };
    (@write $out:ident $name:literal $content:ident) => { $out.variant($name, $content) };
    (@write $out:ident $name:literal { $($field:ident $($key:literal)?),*; $($extra:ident),* }) => {{
        use $crate::json::key;
        let layout = key!(@layout [$(key!($field $($key)?)),*] [$(key!($extra)),*]);
        $out.variant($name, &$crate::json::Fields(layout, &[$($field,)* $($extra,)*]))
    }};
    (@read $value:ident) => { Ok(()) };
    (@read $value:ident $content:ident) => { $crate::json::Decode::decode($content, $value) };
    (@read $value:ident { $($field:ident $($key:literal)?),*; $($extra:ident),* }) => {{
        use $crate::json::key;
        let layout = key!(@layout [$(key!($field $($key)?)),*] [$(key!($extra)),*]);
        $crate::json::read_fields($value, layout, &mut [$($field,)* $($extra,)*])
    }};
}

pub(crate) use {decodes, encodes, key, names, stored, variants};
