//! The keywords that mean something here, and the shape that each one's argument must have.

use std::rc::Rc;

use super::reference::resolve;
use crate::json::{Number, Object, Value};

macro_rules! keywords {
    ($($keyword:ident $name:literal $shape:ident,)*) => {
        #[derive(Clone, Copy, PartialEq)]
        pub(super) enum Keyword { $($keyword),* }

        const KEYWORDS: &[(&str, Keyword, Shape)] =
            &[$(($name, Keyword::$keyword, Shape::$shape)),*];
    };
}

// Searched from the top, so the common ones come first.
keywords! {
    Type "type" Types,
    Properties "properties" SchemaMap,
    Required "required" Names,
    Ref "$ref" Text,
    Items "items" SchemaOrList,
    Enum "enum" List,
    Const "const" Data,
    Default "default" Data,
    AdditionalProperties "additionalProperties" Schema,
    AnyOf "anyOf" SchemaList,
    OneOf "oneOf" SchemaList,
    AllOf "allOf" SchemaList,
    Format "format" Text,
    Pattern "pattern" Text,
    MinLength "minLength" Count,
    MaxLength "maxLength" Count,
    Minimum "minimum" Number,
    Maximum "maximum" Number,
    ExclusiveMinimum "exclusiveMinimum" NumberOrFlag,
    ExclusiveMaximum "exclusiveMaximum" NumberOrFlag,
    MultipleOf "multipleOf" Positive,
    MinItems "minItems" Count,
    MaxItems "maxItems" Count,
    UniqueItems "uniqueItems" Flag,
    PrefixItems "prefixItems" SchemaList,
    AdditionalItems "additionalItems" Schema,
    Contains "contains" Schema,
    MinContains "minContains" Count,
    MaxContains "maxContains" Count,
    UnevaluatedItems "unevaluatedItems" Schema,
    MinProperties "minProperties" Count,
    MaxProperties "maxProperties" Count,
    PropertyNames "propertyNames" Schema,
    PatternProperties "patternProperties" SchemaMap,
    UnevaluatedProperties "unevaluatedProperties" Schema,
    DependentRequired "dependentRequired" NamesMap,
    DependentSchemas "dependentSchemas" SchemaMap,
    Dependencies "dependencies" SchemaOrNamesMap,
    Not "not" Schema,
    If "if" Schema,
    Then "then" Schema,
    Else "else" Schema,
    Nullable "nullable" Flag,
    Defs "$defs" SchemaMap,
    Definitions "definitions" SchemaMap,
    Examples "examples" Data,
    DynamicRef "$dynamicRef" Unsupported,
    RecursiveRef "$recursiveRef" Unsupported,
    DivisibleBy "divisibleBy" Unsupported,
    Disallow "disallow" Unsupported,
    Extends "extends" Unsupported,
}

/// Each type's name in a schema, and in a message.
pub(super) const TYPES: [(&str, &str); 7] = [
    ("string", "a string"),
    ("object", "an object"),
    ("array", "an array"),
    ("number", "a number"),
    ("integer", "a whole number"),
    ("boolean", "a boolean"),
    ("null", "null"),
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    Schema,
    SchemaList,
    SchemaOrList,
    SchemaMap,
    SchemaOrNamesMap,
    NamesMap,
    Names,
    Types,
    Count,
    Number,
    NumberOrFlag,
    Positive,
    Flag,
    Text,
    List,
    Data,
    Unsupported,
}

/// The keyword of this name. Any other name is an annotation.
pub(super) fn lookup(name: &str) -> Option<(Keyword, Shape)> {
    KEYWORDS.iter().find(|entry| entry.0.len() == name.len() && entry.0 == name).map(|e| (e.1, e.2))
}

impl Shape {
    /// Whether the argument is a schema or a list of them.
    pub(super) fn holds_schemas(self) -> bool {
        matches!(self, Self::Schema | Self::SchemaList | Self::SchemaOrList)
    }

    /// Whether the argument is an object whose keys are names and whose values are schemas.
    pub(super) fn names_schemas(self) -> bool {
        matches!(self, Self::SchemaMap | Self::SchemaOrNamesMap)
    }

    /// What is wrong with `argument`, without looking into the schemas that it holds.
    fn fault(self, argument: &Value) -> Option<&'static str> {
        let is_schema = |value: &Value| value.is_object() || value.is_boolean();
        let is_names = |value: &Value| value.is_array() && each(value).iter().all(Value::is_string);
        let is_type = |value: &Value| TYPES.iter().any(|(name, _)| value == name);
        let is_map_of = |test: &dyn Fn(&Value) -> bool| {
            argument.as_object().is_some_and(|members| members.values().all(test))
        };
        let sign = argument.as_number().map_or(-1, |number| number.decimal().sign);
        let is_whole = argument.as_number().is_some_and(Number::is_integer);
        let (is_sound, fault) = match self {
            Self::Schema => (is_schema(argument), NOT_A_SCHEMA),
            Self::SchemaOrList => (is_schema(argument) || argument.is_array(), NOT_A_SCHEMA),
            Self::SchemaList | Self::List => (argument.is_array(), "must be an array"),
            Self::SchemaMap => (argument.is_object(), "must be an object"),
            Self::SchemaOrNamesMap => (
                is_map_of(&|entry| is_schema(entry) || is_names(entry)),
                "must be an object of schemas or arrays of strings",
            ),
            Self::NamesMap => (is_map_of(&is_names), "must be an object of arrays of strings"),
            Self::Names => (is_names(argument), "must be an array of strings"),
            Self::Types => (
                !each(argument).is_empty() && each(argument).iter().all(is_type),
                "must be string, number, integer, boolean, object, array or null",
            ),
            Self::Count => (sign >= 0 && is_whole, "must be a whole number, zero or more"),
            Self::Number => (argument.is_number(), "must be a number"),
            Self::NumberOrFlag => {
                (argument.is_number() || argument.is_boolean(), "must be a number")
            }
            Self::Positive => (sign > 0, "must be greater than 0"),
            Self::Flag => (argument.is_boolean(), "must be a boolean"),
            Self::Text => (argument.is_string(), "must be a string"),
            Self::Data => (true, ""),
            Self::Unsupported => (false, "is not supported"),
        };
        (!is_sound).then_some(fault)
    }
}

const NOT_A_SCHEMA: &str = "must be a schema: an object or a boolean";

/// One schema's keywords, each known to have its shape.
pub(super) struct Node<'a> {
    pub(super) schema: &'a Value,
    arguments: [Option<&'a Value>; KEYWORDS.len()],
    /// What its `$ref` means, if it has one that resolves.
    pub(super) target: Option<&'a Value>,
    /// Whether it applies other schemas to the same value. Most do not.
    pub(super) combines: bool,
    /// The steps that reading it took.
    pub(super) cost: usize,
}

/// Why a schema cannot be read, and the keyword to blame, if one is.
pub(super) struct Fault<'a>(pub(super) Option<&'a str>, pub(super) &'static str);

impl<'a> Node<'a> {
    /// The node is on the heap, because one is held in every frame of a deep recursion.
    pub(super) fn read(root: &'a Value, schema: &'a Value) -> Result<Rc<Self>, Fault<'a>> {
        static ANYTHING: Value = Value::Bool(true);
        let arguments = [None; KEYWORDS.len()];
        let mut node = Self { schema, arguments, target: None, combines: false, cost: 8 };
        match schema {
            Value::Bool(true) => {}
            Value::Bool(false) => node.set(Keyword::Not, &ANYTHING),
            Value::Object(members) => {
                for (name, argument) in members {
                    node.cost += 2;
                    let Some((keyword, shape)) = lookup(name) else { continue };
                    if let Some(fault) = shape.fault(argument) {
                        return Err(Fault(Some(name), fault));
                    }
                    if let Shape::Types | Shape::Names | Shape::NamesMap | Shape::SchemaOrNamesMap =
                        shape
                    {
                        node.cost += weight(argument);
                    }
                    node.set(keyword, argument);
                }
            }
            _ => return Err(Fault(None, NOT_A_SCHEMA)),
        }
        if let Some(reference) = node.text(Keyword::Ref) {
            node.cost += reference.len();
            node.target = resolve(root, reference);
        }
        Ok(Rc::new(node))
    }

    fn set(&mut self, keyword: Keyword, argument: &'a Value) {
        use Keyword::{AllOf, AnyOf, Dependencies, DependentSchemas, If, Not, OneOf, Ref};
        self.combines |= matches!(
            keyword,
            Ref | AllOf | AnyOf | OneOf | Not | If | DependentSchemas | Dependencies
        );
        if let Some(slot) = self.arguments.get_mut(keyword as usize) {
            *slot = Some(argument);
        }
    }

    pub(super) fn get(&self, keyword: Keyword) -> Option<&'a Value> {
        *self.arguments.get(keyword as usize)?
    }

    pub(super) fn is_set(&self, keyword: Keyword) -> bool {
        matches!(self.get(keyword), Some(Value::Bool(true)))
    }

    pub(super) fn text(&self, keyword: Keyword) -> Option<&'a str> {
        self.get(keyword)?.as_str()
    }

    pub(super) fn number(&self, keyword: Keyword) -> Option<&'a Number> {
        self.get(keyword)?.as_number()
    }

    pub(super) fn map(&self, keyword: Keyword) -> Option<&'a Object> {
        self.get(keyword)?.as_object()
    }

    pub(super) fn list(&self, keyword: Keyword) -> &'a [Value] {
        self.get(keyword).map_or(&[], each)
    }

    /// The schema of an array's item, in the spelling of draft 2020-12 or of draft-07.
    pub(super) fn item(&self, index: usize) -> Option<&'a Value> {
        self.list(Keyword::PrefixItems).get(index).or_else(|| match self.get(Keyword::Items)? {
            Value::Array(tuple) => tuple.get(index).or(self.get(Keyword::AdditionalItems)),
            rest => Some(rest),
        })
    }
}

/// An array's items, or else the value alone.
pub(super) fn each(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// The steps that one pass over a value takes.
pub(super) fn weight(value: &Value) -> usize {
    match value {
        Value::String(text) => text_weight(text),
        Value::Array(items) => items.iter().fold(1, |sum, item| sum + weight(item)),
        Value::Object(members) => {
            members.iter().fold(1, |sum, (key, member)| sum + text_weight(key) + weight(member))
        }
        _ => 1,
    }
}

pub(super) fn text_weight(text: &str) -> usize {
    1 + text.len() / 8
}
