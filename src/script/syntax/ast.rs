//! The tree that the parser builds and `eval` walks.

use crate::script::Value;
use crate::script::eval::Variable;
use crate::script::limits::Charge;
use std::rc::Rc;

/// An index into the frame of the enclosing script, function or comprehension.
pub type Slot = usize;
pub type Block = Vec<Statement>;

pub struct Script {
    pub layout: Rc<Layout>,
    pub body: Block,
    /// A final expression statement, and its line.
    pub result: Option<(Expr, u32)>,
}

/// The variables of a frame.
pub struct Layout {
    pub names: Vec<Rc<str>>,
    /// The slots that are not the frame's own.
    pub captures: Vec<(Slot, Capture)>,
}

pub enum Capture {
    Outer(Slot),
    Global(Rc<Variable>),
}

pub struct Statement {
    pub line: u32,
    pub kind: Stmt,
}

pub enum Stmt {
    Expr(Expr),
    Assign(Vec<Expr>, Expr),
    /// `target += value` if `in_place`, and else `name = name + value`, which can also grow a
    /// string where it is.
    Update {
        target: Expr,
        op: BinaryOp,
        value: Expr,
        in_place: bool,
    },
    /// Each condition has its line.
    If(Vec<(u32, Expr, Block)>, Block),
    While(Expr, Block, Block),
    For {
        target: Expr,
        items: Expr,
        body: Block,
        otherwise: Block,
    },
    Try(Box<Try>),
    With {
        manager: Expr,
        target: Option<Expr>,
        body: Block,
    },
    Return(Expr),
    Raise(Option<Expr>),
    Assert(Expr, Option<Expr>),
    Delete(Expr),
    Break,
    Continue,
    Pass,
}

pub struct Try {
    pub body: Block,
    pub handlers: Vec<Handler>,
    pub otherwise: Block,
    pub finally: Block,
}

pub struct Handler {
    pub classes: Option<Expr>,
    pub name: Option<Slot>,
    pub body: Block,
}

/// Also the target of an assignment, where the parser allows only names, subscripts, and lists of
/// those.
pub enum Expr {
    Constant(Value),
    Name(Slot),
    /// One of the host's names, whatever the script has bound to it since.
    HostName(&'static str),
    Format(Vec<Piece>),
    List(Vec<Expr>),
    Tuple(Vec<Expr>),
    Set(Vec<Expr>),
    /// An entry with no key is `**value`.
    Dict(Vec<(Option<Expr>, Expr)>),
    Star(Box<Expr>),
    Unary(UnaryOp, Box<Expr>),
    Binary(BinaryOp, Box<[Expr; 2]>),
    And(Vec<Expr>),
    Or(Vec<Expr>),
    Compare(Box<Expr>, Vec<(CompareOp, Expr)>),
    /// Condition, then, else.
    Conditional(Box<[Expr; 3]>),
    Walrus(Slot, Box<Expr>),
    Attribute(Box<Expr>, Rc<str>),
    Index(Box<[Expr; 2]>),
    /// The sliced value, start, stop and step.
    Slice(Box<[Expr; 4]>),
    Call(Box<Call>),
    Function(Rc<Code>),
    Comprehension(Rc<Comprehension>),
}

pub const NONE: Expr = Expr::Constant(Value::None);

pub enum Piece {
    Text(String),
    Field { value: Expr, conversion: Option<char>, spec: Vec<Piece> },
}

pub struct Call {
    pub callee: Expr,
    pub positional: Vec<Expr>,
    /// One with no name is `**value`.
    pub keywords: Vec<(Option<Rc<str>>, Expr)>,
    pub line: u32,
    pub is_final: bool,
    pub is_unused: bool,
}

pub struct Code {
    pub name: Rc<str>,
    pub parameters: Parameters,
    pub layout: Rc<Layout>,
    pub body: Block,
    pub _charge: Charge,
}

/// The named parameters take the first slots in order, then come `*args` and `**kwargs`.
#[derive(Default)]
pub struct Parameters {
    /// One for each named parameter.
    pub defaults: Vec<Option<Expr>>,
    pub positional_only: usize,
    pub positional: usize,
    pub has_rest: bool,
    pub has_keywords: bool,
}

pub struct Comprehension {
    pub kind: Collection,
    pub layout: Rc<Layout>,
    /// For a dict, the key.
    pub element: Expr,
    pub dict_value: Expr,
    /// The first one's `items` belong to the enclosing frame.
    pub loops: Vec<Loop>,
}

pub struct Loop {
    pub target: Expr,
    pub items: Expr,
    pub conditions: Vec<Expr>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Collection {
    List,
    Set,
    Dict,
    Generator,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum UnaryOp {
    Not,
    Minus,
    Plus,
    Invert,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BinaryOp {
    Or,
    Xor,
    And,
    ShiftLeft,
    ShiftRight,
    Add,
    Subtract,
    Multiply,
    Divide,
    FloorDivide,
    Modulo,
    Power,
}

impl BinaryOp {
    /// With the symbol and the precedence of each.
    pub const ALL: [(Self, &str, u8); 12] = [
        (Self::Or, "|", 1),
        (Self::Xor, "^", 2),
        (Self::And, "&", 3),
        (Self::ShiftLeft, "<<", 4),
        (Self::ShiftRight, ">>", 4),
        (Self::Add, "+", 5),
        (Self::Subtract, "-", 5),
        (Self::Multiply, "*", 6),
        (Self::Divide, "/", 6),
        (Self::FloorDivide, "//", 6),
        (Self::Modulo, "%", 6),
        (Self::Power, "**", 7),
    ];

    pub fn symbol(self) -> &'static str {
        Self::ALL[self as usize].1
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CompareOp {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    In,
    NotIn,
    Is,
    IsNot,
}
