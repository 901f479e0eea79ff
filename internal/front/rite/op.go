package rite

// Op is an opcode, the same for every VM. Spellings that only differ in size share one.
type Op uint8

// The opcodes. Unknown stands for a name that this package has not met.
const (
	Unknown Op = iota
	Nop
	Move
	LoadLiteral
	LoadInt
	LoadSym
	LoadNil
	LoadSelf
	LoadTrue
	LoadFalse
	GetGV
	SetGV
	GetSV
	SetSV
	GetIV
	SetIV
	GetCV
	SetCV
	GetConst
	SetConst
	GetMConst
	SetMConst
	GetUpvar
	SetUpvar
	GetIdx
	GetIdx0
	SetIdx
	Jmp
	JmpIf
	JmpNot
	JmpNil
	JmpUW
	Except
	Rescue
	RaiseIf
	MatchErr
	SSend
	SSendB
	Send
	SendB
	Call
	BlkCall
	Super
	ArgAry
	Enter
	KeyP
	KeyEnd
	KArg
	Return
	ReturnBlk
	RetSelf
	RetNil
	RetTrue
	RetFalse
	Break
	BlkPush
	Add
	AddI
	Sub
	SubI
	AddILV
	SubILV
	Mul
	Div
	Eq
	Lt
	Le
	Gt
	Ge
	Array
	Array2
	AryCat
	AryPush
	AryDup
	ArySplat
	ARef
	ASet
	APost
	Intern
	Symbol
	String
	StrCat
	Hash
	HashAdd
	HashCat
	Lambda
	Block
	Method
	RangeInc
	RangeExc
	OClass
	Class
	Module
	Exec
	Def
	TDef
	SDef
	Alias
	Undef
	SClass
	TClass
	Debug
	Err
	Stop
)

// opNames holds the usual name of each opcode in ops.h.
var opNames = [...]string{
	Unknown: "UNKNOWN", Nop: "NOP", Move: "MOVE", LoadLiteral: "LOADL", LoadInt: "LOADI", LoadSym: "LOADSYM",
	LoadNil: "LOADNIL", LoadSelf: "LOADSELF", LoadTrue: "LOADTRUE", LoadFalse: "LOADFALSE", GetGV: "GETGV",
	SetGV: "SETGV", GetSV: "GETSV", SetSV: "SETSV", GetIV: "GETIV", SetIV: "SETIV", GetCV: "GETCV",
	SetCV: "SETCV", GetConst: "GETCONST", SetConst: "SETCONST", GetMConst: "GETMCNST", SetMConst: "SETMCNST",
	GetUpvar: "GETUPVAR", SetUpvar: "SETUPVAR", GetIdx: "GETIDX", GetIdx0: "GETIDX0", SetIdx: "SETIDX",
	Jmp: "JMP", JmpIf: "JMPIF", JmpNot: "JMPNOT", JmpNil: "JMPNIL", JmpUW: "JMPUW", Except: "EXCEPT",
	Rescue: "RESCUE", RaiseIf: "RAISEIF", MatchErr: "MATCHERR", SSend: "SSEND", SSendB: "SSENDB", Send: "SEND",
	SendB: "SENDB", Call: "CALL", BlkCall: "BLKCALL", Super: "SUPER", ArgAry: "ARGARY", Enter: "ENTER",
	KeyP: "KEY_P", KeyEnd: "KEYEND", KArg: "KARG", Return: "RETURN", ReturnBlk: "RETURN_BLK", RetSelf: "RETSELF",
	RetNil: "RETNIL", RetTrue: "RETTRUE", RetFalse: "RETFALSE", Break: "BREAK", BlkPush: "BLKPUSH", Add: "ADD",
	AddI: "ADDI", Sub: "SUB", SubI: "SUBI", AddILV: "ADDILV", SubILV: "SUBILV", Mul: "MUL", Div: "DIV", Eq: "EQ",
	Lt: "LT", Le: "LE", Gt: "GT", Ge: "GE", Array: "ARRAY", Array2: "ARRAY2", AryCat: "ARYCAT",
	AryPush: "ARYPUSH", AryDup: "ARYDUP", ArySplat: "ARYSPLAT", ARef: "AREF", ASet: "ASET", APost: "APOST",
	Intern: "INTERN", Symbol: "SYMBOL", String: "STRING", StrCat: "STRCAT", Hash: "HASH", HashAdd: "HASHADD",
	HashCat: "HASHCAT", Lambda: "LAMBDA", Block: "BLOCK", Method: "METHOD", RangeInc: "RANGE_INC",
	RangeExc: "RANGE_EXC", OClass: "OCLASS", Class: "CLASS", Module: "MODULE", Exec: "EXEC", Def: "DEF",
	TDef: "TDEF", SDef: "SDEF", Alias: "ALIAS", Undef: "UNDEF", SClass: "SCLASS", TClass: "TCLASS",
	Debug: "DEBUG", Err: "ERR", Stop: "STOP",
}

// String returns the opcode's usual name in ops.h.
func (op Op) String() string {
	if int(op) < len(opNames) {
		return opNames[op]
	}
	return opNames[Unknown]
}

// Jumps reports whether the instruction has a Target.
func (op Op) Jumps() bool {
	return op == Jmp || op == JmpIf || op == JmpNot || op == JmpNil || op == JmpUW
}

// FallsThrough reports whether the next instruction can run after this one.
func (op Op) FallsThrough() bool {
	switch op {
	case Jmp, JmpUW, Call, Return, ReturnBlk, RetSelf, RetNil, RetTrue, RetFalse, Break, Err, Stop:
		return false
	}
	return true
}
