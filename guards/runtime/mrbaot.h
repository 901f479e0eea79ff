/* The contract between generated C and the runtime. docs/architecture.md explains the parts. */
#ifndef MRBAOT_H
#define MRBAOT_H

#include "mrbaot_vm.h"
#include "mrbaot_facts.h"
#include "mrbaot_calls.h"
#include "mrbaot_optional.h"

#ifdef __cplusplus
/* C++ has no pointer to an array literal. This lasts to the end of its expression. */
template <size_t size> struct aot_list {
  mrb_value items[size / sizeof(mrb_value)];
  int count;
  aot_list() : count(0) {}
  aot_list &operator,(mrb_value v) { return items[count++] = v, *this; }
};
#endif

MRB_BEGIN_DECL

/* States an invariant of the runtime. It is checked under GC stress and the sanitizers. */
#if defined(MRB_GC_STRESS) || defined(__SANITIZE_ADDRESS__)
#define MRBAOT_ASSERTS
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define MRBAOT_ASSERTS
#endif
#endif
#ifdef MRBAOT_ASSERTS
__attribute__((noreturn)) void mrbaot_assertion_failed(const char *file, int line, const char *condition);
#define AOT_ASSERT(condition) ((condition) ? (void)0 : mrbaot_assertion_failed(__FILE__, __LINE__, #condition))
#else
#define AOT_ASSERT(condition) (void)sizeof(!(condition))
#endif

/* How much C stack a gem's native code may use, with all the runs of it that are nested in each other. */
#ifndef MRBAOT_C_STACK
#define MRBAOT_C_STACK (sizeof(void *) == 4 ? 3072 : 65536)
#endif

/* True where that is usually enough for hundreds of calls. */
#define AOT_NESTS_DEEPLY (sizeof(void *) > 4)

/* The first classes of every gem's table, and bits of a set of kinds. */
enum {
  AOT_NIL,
  AOT_FALSE,
  AOT_TRUE,
  AOT_INTEGER,
  AOT_FLOAT,
  AOT_SYMBOL,
  AOT_STRING,
  AOT_ARRAY,
  AOT_HASH,
  AOT_RANGE,
  AOT_PROC,
  AOT_OBJECT,
  AOT_KINDS
};

enum { AOT_NONE = 0xffff };

#define AOT_ANY_VALUE \
  { \
    mrb_value boxed; \
    int64_t integer; \
    aot_float number; \
    int32_t small; \
    void *pointer; \
  }
/* One value on its way to a native caller. */
typedef union AOT_ANY_VALUE aot_result;
/* One value on its way out of native code. It may lie at any 4-byte boundary of the VM's stack. */
typedef union __attribute__((packed, aligned(4), may_alias)) AOT_ANY_VALUE aot_word;
#define AOT_WORD_SLOTS ((int)(sizeof(aot_word) / sizeof(mrb_value)))
#define AOT_SLOTS(words) ((words)*AOT_WORD_SLOTS)

/* ---- the tables of a gem, all constant ---- */

typedef struct {
  uint16_t outer, name; /* outer::name; without a name, outer's singleton class */
  uint16_t is_lone;     /* it is the singleton class of the object there; without a name, of the main object */
} aot_class;

/* Bytecode that native code stands for. A block is child `child` of body `parent`, and so is a class body that
   offers. */
typedef struct {
  uint32_t fingerprint; /* of a block, only its length */
  uint16_t parent, child, first_hook;
  uint16_t hooks : 12, flags : 4; /* jumps can reach fewer than 2,048 hooks */
} aot_body;
enum {
  AOT_HAS_SHADOW = 1,
  AOT_HOOKS_START = 2, /* its shadow has a hook after ENTER */
  AOT_OFFERS = 4,      /* that holds for it or for a block in it, so it should always run as its shadow */
  AOT_IS_SCOPE = 8     /* it is a top level or a class body */
};

/* A place where a frame in the VM offers itself to native code. The instruction lies from `at` up to `next`, and the VM
   goes on at `target` if native code declines. `stub` is the pc of the hook's code, and `resume` its first way back. */
typedef struct {
  uint16_t body, at, next, target, stub, resume;
  uint8_t kind;
} aot_hook;
enum {
  AOT_ON_JUMP,
  AOT_AFTER,   /* a copy of the instruction, to which an exit sends the VM. In a body that offers, so does a jump */
  AOT_BEFORE,  /* the instruction, which a jump replaces */
  AOT_AT_START /* after ENTER */
};

/* A fact that native code relies on. */
struct aot_dep {
  uint8_t kind, flags;
  uint16_t receiver; /* a class, or AOT_NONE */
  uint16_t name;
  uint16_t a, b; /* see the kinds */
};

enum {
  AOT_DEP_BYTECODE, /* a: the body */
  AOT_DEP_BUILTIN,  /* a: its owner */
  AOT_DEP_READER,   /* a: the instance variable */
  AOT_DEP_WRITER,   /* a: the instance variable */
  AOT_DEP_PROC_CALL,
  AOT_DEP_FOUND_IN,   /* a: the class that has the method */
  AOT_DEP_MEMBER,     /* a: the writer of a reader, or the reverse; b: its index */
  AOT_DEP_STRUCT_NEW, /* a: the class; b: how many members it has */
  AOT_DEP_CONSTANT,   /* a: the body it is looked up from, or the class with AOT_DEP_SCOPED; b: by the flags */
  AOT_DEP_KIND_OF,    /* a: the other class; b: the answer */
  AOT_DEP_ALLOCATES,
  AOT_DEP_CLASS_VARIABLE /* a: the body; b: the one class that holds it */
};
enum {
  AOT_DEP_PUBLIC = 1,       /* the call has an explicit receiver */
  AOT_DEP_PROTECTED = 2,    /* ... and the caller may call a protected method */
  AOT_DEP_SUPER = 4,        /* the lookup starts after class b */
  AOT_DEP_CALLED = 8,       /* native code calls the builtin's function, kept in slot b */
  AOT_DEP_SUPERSEDES = 128, /* the builtin is a bundled gem's, which took the place of the core's */
  AOT_DEP_SCOPED = 16,
  AOT_DEP_IS_CLASS = 32,  /* the constant is class b */
  AOT_DEP_IS_INTEGER = 64 /* the constant is integers[b]; with neither flag it is kept in slot b */
};

/* Methods that call each other share a group: a range of `links`, first of deps, then of other groups,
   then of the symbols that its code uses. */
typedef struct {
  uint32_t first;
  uint16_t deps, groups, symbols;
} aot_group;

/* Starts a body with its bound arguments or, given the point of a way back, takes over the frames at S->run.root. */
typedef mrb_value aot_start(aot_state *S, mrb_value *sp, mrb_value *arguments, int point);
/* The points that start a body from its beginning. They only differ in what statistics count. */
enum { AOT_CALLED_BY_VM = 0, AOT_CALLED_BY_HOOK = -1, AOT_CALLED_NATIVELY = -2 };

/* A body that can be started: a method, a block or a region of a top level or a class body. */
struct aot_method {
  aot_start *start;
  mrb_func_t entry; /* that replaces the method's bytecode, or NULL */
  uint32_t params;
  uint16_t owner, name; /* of a block, the class that its env must name, and AOT_NONE */
  uint16_t body, group;
  /* Calls that run as bytecode before its facts are checked. Of a region, the register of what it walks, or 0. */
  uint16_t wait;
  uint16_t window, frames; /* the words and VM frames that it needs, short of checked calls */
  uint16_t marked;         /* of those words, the ones for roots; 0 if it takes too little memory to clear them */
  uint16_t flags;
};
enum {
  AOT_NEEDS_OWN_FRAME = 1, /* it goes by the class or the name of its frame */
  AOT_STRICT = 2,
  AOT_NESTS = 4,        /* it makes checked calls, or calls out */
  AOT_SHARES_FRAME = 8, /* its locals live in a real frame, where closures find them */
  AOT_IS_BLOCK = 16,
  AOT_RUNS_SHADOW = 32, /* the method stays bytecode, with hooks */
  AOT_IS_TARGET = 64,   /* native code may call it through a target */
  AOT_IS_EARLY = 128,   /* it is swapped in when it is defined */
  AOT_IN_CLASS_BODY = 256,
  AOT_CATCHES_ONCE = 512,     /* it calls C often enough for one setjmp to pay, in place of one for each call */
  AOT_NEEDS_OWN_CLASS = 1024, /* the blocks in this block go by the class of its env, so its frame must have that */
  AOT_IGNORES_SCOPE = 2048    /* this block and those in it look up no constant or class variable */
};

/* A call that may lead to C. The frames that the caller stands for are row `last` of `stand_ins` and its callers. */
typedef struct {
  uint16_t last, pc, advance;
  uint16_t callee; /* the name of a function's frame, or AOT_NONE if a call's record comes next */
  uint8_t frames;
  uint8_t must_catch; /* a throw could end in those frames, or the callee's frame needs more than its arguments */
  /* For mrbaot_invoke_at: a register that it sets to nil, or 0; the call's shape; and the word for its result. */
  uint8_t nil_register;
  uint16_t shape, result;
} aot_site;

/* A frame that is pushed for C to see. The last of a site's has the site's pc. */
typedef struct {
  uint16_t body, pc; /* without a body, it is the frame of a C function that calls a block */
  uint16_t name;     /* or, with `home`, AOT_NONE */
  uint16_t proc;     /* for a block, its index among the state's stand-in procs; otherwise AOT_NONE */
  uint16_t caller;   /* the row of the frame below */
  uint8_t home;      /* how far below lies the frame whose name it has */
} aot_stand_in;

/* A C method that never looks below its own frame, and does not wait. */
typedef struct {
  uint16_t owner, name;
} aot_light;

/* Where the VM has alias procs, a frame bears the method's original name. */
#ifdef MRB_PROC_ALIAS
#define AOT_FRAME_NAME(called, original) original
#else
#define AOT_FRAME_NAME(called, original) called
#endif

/* A way back in. `chain` indexes `links`: a body and a pc for each paused frame, outermost first. */
typedef struct {
  uint32_t chain;
  uint16_t hook, method;
  int16_t point;
  uint8_t depth;
  uint8_t may_share; /* code in the VM may have kept a closure over the outermost frame */
} aot_resume;

/* What aot_strict demands of a parameter. `classes` indexes `links`. */
typedef struct {
  uint32_t classes;
  uint16_t method, reg, count;
  const char *message;
} aot_declared;

#ifdef MRB_32BIT
typedef uint16_t aot_name_start;
#else
typedef uint32_t aot_name_start;
#endif

/* The narrow fields come first, where the shortest instructions reach them. */
typedef struct {
  uint8_t at_block; /* of mrb_callinfo.blk, or 0 */
  uint8_t flags;
  uint16_t n_symbols, n_classes, n_bodies, n_groups, n_deps, n_methods, n_resumes, n_declared, n_lights;
  /* Where the arrays of the gem's own state are. */
  uint32_t size, at_symbols, at_classes, at_alike, at_bodies, at_shadows, at_constants, at_functions, at_checked,
      at_debts, at_held, at_stand_ins;
  const char *names;                 /* of the symbols, one after the other */
  const aot_name_start *name_starts; /* and the end of the last */
  const uint16_t *name_slots; /* NULL, or a hash table of 2 * n_symbols + 1 slots: each a symbol plus one, or 0 */
  const aot_class *classes;
  const aot_body *bodies;
  const aot_hook *hooks;
  const aot_dep *deps;
  const int64_t *integers;
  const aot_group *groups;
  const uint16_t *links;
  const aot_method *methods;
  const aot_resume *resumes;
  const aot_declared *declared;
  const uint8_t *recipes;
  const aot_site *sites;
  const aot_stand_in *stand_ins;
  const aot_light *lights;
  void (*settle)(aot_state *S);  /* weighs what a C method has left in the arena, and drops it; NULL without sites */
  const volatile mrb_bool *poll; /* a stand-in for the scheduler's flag, or NULL */
  uint8_t *unmet;                /* for statistics, a mark for each dep that has failed; or NULL */
  aot_optional optional;
} aot_gem;
enum {
  AOT_DEMOTES = 1,
  AOT_COPIES_KEYWORDS = 2,
  AOT_FLAGS_KEYWORDS = 4,
  AOT_OVERLOOKS_KEYWORDS = 8,
  AOT_IS_EAGER = 16
};

/* ---- recipes: how an exit's words become VM frames ---- */

enum {
  AOT_WORD_BOXED,
  AOT_WORD_INTEGER,
  AOT_WORD_FLOAT,
  AOT_WORD_BOOL,
  AOT_WORD_CHAR,
  AOT_WORD_INTEGER_OR_NIL,
  AOT_WORD_OBJECT
};
enum { AOT_IS_WORD, AOT_IS_MADE, AOT_IS_SPECIAL, AOT_IS_SMALL, AOT_IS_SYMBOL, AOT_IS_CLASS, AOT_OPERAND_KINDS };
enum {
  AOT_DO_END,
  AOT_DO_METHOD,
  AOT_DO_BLOCK,
  AOT_DO_BODY,
  AOT_DO_HOOKED_BODY,
  AOT_DO_SHARED_BODY,
  AOT_DO_FILLING,
  AOT_DO_HOOK,
  AOT_DO_GIVE_BLOCK,
  AOT_DO_STRING,
  AOT_DO_ARRAY,
  AOT_DO_HASH,
  AOT_DO_RANGE,
  AOT_DO_OBJECT,
  AOT_DO_CLOSURE,
  AOT_DO_SYMBOL_PROC,
  AOT_DO_CHAR,
  AOT_DO_SLICE,
  AOT_DO_ALIAS,
  AOT_DO_AGAIN,   /* plus a number of bytes: those of the commands that start so far before its field */
  AOT_DO_SET = 64 /* plus the register */
};
/* A recipe starts with these and its number of words. */
enum {
  AOT_UNPLANNED = 1,
  AOT_HAS_CALLEE = 2, /* a function that it calls directly */
  AOT_HAS_CALL = 4,   /* a target, whose call's record comes next */
  AOT_HAS_FRAMES = 8,
  AOT_HAS_MADE = 16,
  AOT_WORDS_UNIT = 32
};

/* Recipe 0 builds nothing: the method starts again as bytecode, or the VM keeps its frames. */
enum { AOT_DECLINE = 0 };

/* The nil of an unboxed Integer or character that may be nil. */
#define AOT_NO_INTEGER INT64_MIN
enum { AOT_NO_CHAR = -1 };

/* For an Integer that is kept in 32 bits. Past a cast, C compilers would warn of comparisons that they can decide. */
AOT_INLINE int64_t
aot_widen(int32_t n)
{
  return n;
}

/* ---- what a gem keeps for one mrb_state ---- */

/* Where a variable was last found. */
typedef struct {
#ifdef MRB_OBJ_SHAPED_P
  const aot_shape *shape;
#endif
  unsigned index;
} aot_place;

/* The bytecode that a body has been found to be, or NULL. It never changes. */
typedef union {
  const struct RProc *proc; /* of a method or a scope */
  const mrb_irep *irep;     /* of a block */
} aot_known_body;

/* A copy of a body with hooks in it, and how much those have cost. */
typedef struct {
  struct RProc *proc;
  int32_t debt;
} aot_shadow;

enum { AOT_REMEMBERED_SITES = 6 };
/* In place of a level: each call must catch, since the run's start does not; or no caller's site must. */
enum { AOT_EACH_CATCHES = -1, AOT_NONE_CATCHES = INT_MAX };

/* One stay in native code, from the VM's call or hook to a return or an exit. */
typedef struct {
  mrb_value *window;
  mrb_value *limit, *last_limit; /* checked calls stop at the limit, unless that can be moved */
  int spare_frames;              /* that the VM could still push */
  const volatile mrb_bool *poll;
  const mrb_callinfo *root; /* the outermost frame that a way back takes over; only good until the first call */
  mrb_value *frame;         /* the outermost frame's registers */

  /* The rest is only set for a method that nests. */
  mrb_value *first_record;
  uintptr_t stack_start, stack_end; /* of the VM's stack when the run began. The run ends if that moves */
  uint32_t changes;                 /* mrbaot_changes when it began */
  uint32_t needs;                   /* what each of its calls needs, beyond its own */
  int outermost, top;               /* indexes of frames. The top one lies above the window */
  struct mrb_context *context;      /* that has them */
  const struct RProc *top_proc;
  const struct RProc *covered_proc; /* of the stand-in whose place the top frame has between calls */
  mrb_value *covered_stack;         /* and its registers */
  const mrb_value *next_stack;      /* those of the stand-in after it, which any new frame would overwrite */
  /* The sites whose stand-ins are still there, outermost first. The last slot takes what is written for deeper ones. */
  uint16_t sites[AOT_REMEMBERED_SITES + 1], levels, last_slot;
  uint8_t has_called;
  int catching_level; /* the lowest function whose site must catch, short of the last */

  /* Of the last call to C, unless a function has been called since: its record, its caller's, that caller's level and
     site, what its pc counts from, and how many bytes its callee's frame lies above the top one. */
  const mrb_value *last_call, *last_caller;
  int last_level;
  const aot_site *last_site;
  const mrb_code *last_code;
  int callee_offset;
  const mrb_value *returned_to; /* the lowest record whose function has run since that call, if AOT_NESTS_DEEPLY */
} aot_run;

/* A callee may start another run. The first to do so keeps the caller's here, on the C stack. */
typedef struct {
  int is_used;
  int arena;
  uint32_t laps;
  aot_run run;
} aot_suspension;

/* The start of each gem's state. */
struct aot_state {
  mrb_value roots; /* first, because the state is the stack of an env, which the GC marks and frees */
  mrb_state *mrb;
  const aot_gem *gem;
  uint8_t exiting;
  uint8_t given;           /* how many optional arguments the entry was given */
  uint8_t demoted;         /* methods, up to two; each halves the debt that the others may run up */
  uint8_t passed;          /* slots of the frame below the window, if its arguments were copied */
  uint8_t has_no_way_back; /* the hook that an exit was to lead to is resting */
  uint16_t work_to_trial;  /* runs and laps that are still to come before resting hooks wake, or 0 */
  int arena;
  mrb_sym random_names[3];     /* of the constants that lead to the generator, once `rand` has looked them up */
  mrb_sym eql_name;            /* once a Hash has had nil, true or false as a key */
  mrb_sym default_name;        /* once a Hash has given its default */
  mrb_sym hook_key;            /* under which NilClass holds the receiver of the shadows' hooks, or 0 */
  uint32_t laps;               /* of loops, a measure of the work done */
  int32_t owed;                /* for checks made during this run */
  const aot_hook *losing_hook; /* that is to rest when a hook is next reached, or NULL */
  aot_run run;
  aot_suspension *suspension; /* of the innermost call out that is under way, or NULL */
  /* The fiber or task whose stack a run has found too short, or NULL; and the slots that it should have. */
  const struct mrb_context *cramped;
  int wanted_size;
  uintptr_t stack_floor;
  struct mrb_context *switched_to; /* by the call that is ending the run, or NULL */
  aot_refill refill;
  aot_targets targets;
#ifdef MRB_UTF8_STRING
  /* The last position found in a string that is not ASCII. */
  struct {
    const struct RString *string;
    mrb_int chars, bytes, all_chars, all_bytes;
  } cursor;
#endif
  aot_facts facts;
  struct RString *sole; /* a character that only one variable refers to, or NULL; the GC does not see it */
};

#define AOT_PART(S, type, name) ((type *)(void *)((char *)(S) + (S)->gem->at_##name))

/* ---- for generated code ---- */

/* Two operands may turn out to be one value after the last pass that folds, as in `n.between?(0, n)`. */
#pragma GCC diagnostic ignored "-Wtautological-compare"

#ifdef MRB_NO_BOXING
/* GCC may propagate the 1 in `true` and `false` without the tag beside it, and then takes it for an object's address.
 */
#pragma GCC diagnostic ignored "-Warray-bounds"
#endif

#define AOT_ROOT(word) sp[AOT_SLOTS(word)]
#define AOT_REGISTER(record, index) sp[AOT_SLOTS((record) + AOT_CALL_WORDS) + (index)]
#define AOT_LOG(word) ((aot_word *)sp)[word]
#define AOT_STATE_LAYOUT(T) \
  sizeof(T), offsetof(T, symbols), offsetof(T, classes), offsetof(T, alike), offsetof(T, bodies), \
      offsetof(T, shadows), offsetof(T, constants), offsetof(T, functions), offsetof(T, checked), offsetof(T, debts), \
      offsetof(T, held), offsetof(T, stand_ins)
#define AOT_ENTRY(n) \
  static mrb_value enter_##n(mrb_state *mrb, mrb_value self) \
  { \
    return (void)self, AOT_COUNT_CALL(n), mrbaot_enter(mrb, &methods[n]); \
  }

#ifdef __cplusplus
/* clang-format off */
#define AOT_EMPTY {}
/* clang-format on */
#define AOT_LIST(...) (aot_list<sizeof((const mrb_value[]){__VA_ARGS__})>(), __VA_ARGS__).items
#else
/* clang-format off */
#define AOT_EMPTY {0}
/* clang-format on */
#define AOT_LIST(...) ((const mrb_value[]){__VA_ARGS__})
#endif

#if defined(__GNUC__) && !defined(__clang__)
#define AOT_COLD_LABEL __attribute__((cold))
#else
#define AOT_COLD_LABEL
#endif

/* Whether native code may take objects from the VM's free lists itself. A host that counts the VM's calls says no. */
enum { AOT_HEAP_UNTRIED, AOT_HEAP_LEFT_TO_VM, AOT_HEAP_HAS_LISTS, AOT_HEAP_KNOWN };
extern uint8_t mrbaot_heap;

/* Which way of aot_mix is the VM's. */
extern uint8_t mrbaot_hash_mix;

/* The value of every variable that is not set. Never written. */
extern mrb_value mrbaot_unset;
/* A nil that has an address. Never written. */
extern mrb_value mrbaot_nil;

/* Given the proc of a script's top level, this returns the one to run. */
struct RProc *mrbaot_prepare_script(mrb_state *mrb, const aot_gem *gem, struct RProc *top);
/* Swaps in what the hooks have not, for every script that has been prepared. */
void mrbaot_catch_up(mrb_state *mrb);
/* Comes before the bytecode of a gem that has early methods. Gives the state, or NULL if nothing can be native. */
aot_state *mrbaot_begin_loading(mrb_state *mrb, const aot_gem *gem);
/* Comes after a gem's bytecode. */
void mrbaot_install(mrb_state *mrb, const aot_gem *gem);
mrb_value mrbaot_enter(mrb_state *mrb, const aot_method *method);

/* The bytecode of a body, or NULL while its method has not been recognised. */
const mrb_irep *mrbaot_irep(const aot_state *S, int body);
/* True for a closure of the body that frame S->run.root[frame] made. */
int mrbaot_is_closure(const aot_state *S, mrb_value v, int body, int frame);
/* True for what Symbol#to_proc, whose lambda is the body, made of the symbol. */
int mrbaot_is_symbol_proc(const aot_state *S, mrb_value v, int body, mrb_value symbol);
/* True if the scheduler must run now. If the VM cannot switch tasks here, polling stops for this run. */
int mrbaot_switch_due(aot_state *S);

/* Moves the window's limit to `end` or beyond. Gives 0 if the VM has no room for that. */
int mrbaot_widen_window(aot_state *S, const mrb_value *end);

/* These give &mrbaot_unset for a variable that is not set. */
mrb_value *mrbaot_find_in_table(const aot_table *table, mrb_sym name, aot_place *place);
mrb_value *mrbaot_find_ivar(struct RObject *o, mrb_sym name, aot_place *place);

/* For an index that is not one of an Array's from the start. Gives &mrbaot_nil if it is none from the end either. */
mrb_value *mrbaot_slot_from_end(struct RArray *a, int64_t i);

/* Gives a new object its variables, and notes in `layout` where they went. */
mrb_value mrbaot_lay_out(mrb_state *mrb, struct RObject *o, int count, aot_place *layout, const mrb_value *ivars);

/* Bytes of a String, or nil for AOT_NO_INTEGER of them. */
enum { AOT_AS_IS, AOT_DOWNCASE, AOT_UPCASE, AOT_COPY };
mrb_value mrbaot_slice(mrb_state *mrb, mrb_value string, int64_t first, int64_t count, int fold);
mrb_value mrbaot_box_char(mrb_state *mrb, int32_t c);
mrb_value mrbaot_box_integer(mrb_state *mrb, int64_t i);
mrb_value mrbaot_new_string(mrb_state *mrb, const char *bytes, mrb_int length);
/* Runs a thunk that may raise. If it does, the exception is dropped, for the VM to run the instruction again. */
int mrbaot_try(aot_state *S, mrb_protect_error_func *thunk, void *inputs);

/* True if the VM must make a call whose window would end at `end`, and which stands for so many more frames.
   If not, the caller gives the frames back when the call returns. */
AOT_INLINE int
aot_is_too_deep(aot_state *S, const mrb_value *end, int frames)
{
  char here;
  if (AOT_RARE(end > S->run.limit) && !mrbaot_widen_window(S, end)) return 1;
  if (AOT_RARE((uintptr_t)&here < S->stack_floor)) return 1;
  S->run.spare_frames -= frames;
  return S->run.spare_frames < 0;
}

/* Follows the call of a function that may call out. `record` is the caller's, or that of its call. */
AOT_INLINE void
aot_note_return(aot_state *S, const mrb_value *record)
{
  if (AOT_NESTS_DEEPLY && record < S->run.returned_to) S->run.returned_to = record;
}

AOT_INLINE char
aot_fold(char c, int fold)
{
  return (uint8_t)(c - (fold == AOT_DOWNCASE ? 'A' : 'a')) < 26 ? (char)(c ^ 0x20) : c;
}

MRB_END_DECL

#endif
