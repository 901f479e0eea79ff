/* What the runtime's files share, and generated C does not see. */
#ifndef MRBAOT_PRIVATE_H
#define MRBAOT_PRIVATE_H

#include "mrbaot.h"
#include "mrbaot_checks.h"
#include <mruby/opcode.h>

MRB_BEGIN_DECL

/* Debts are in machine instructions lost against bytecode. */
enum {
  AOT_DEBT_LIMIT = 200000,
  AOT_DEBT_OF_TRIAL = 2000, /* what a hook may lose after a rest */
  AOT_DEBT_EXIT = 500,
  AOT_DEBT_RESUME = 500,
  AOT_DEBT_LOOKUP = 250,
  AOT_DEBT_SINGLETON = 8000,
  AOT_CREDIT_RUN = 100,
  AOT_CREDIT_LAP = 150
};

/* The length of the code that a hook adds: LOADNIL, SCLASS, GETMCNST, LOADI16, GETIDX, JMP. In a body with more
   symbols than a byte can number, GETMCNST takes a prefix and a longer operand. */
enum { AOT_HOOK_SIZE = 16, AOT_WIDE_HOOK_SIZE = 18, AOT_HOOK_REGISTERS = 3 };
/* Stubs follow the code and a RETURN of the first extra register. Before each lies its mark, an instruction that never
   runs, which tells the hook's state. */
enum { AOT_RETURN_SIZE = 2, AOT_JUMP_SIZE = 3, AOT_MARK_SIZE = 1 };
enum { AOT_AWAKE = OP_NOP, AOT_RESTING = OP_STOP, AOT_AWAKE_BEFORE_ALARM = OP_CALL };
#define aot_mark_of(code, hook) ((code)[(hook)->stub - AOT_MARK_SIZE])
#define aot_is_resting(code, hook) (aot_mark_of(code, hook) == AOT_RESTING)

/* What follows the body's own symbols in a shadow. Only the key counts as one. */
typedef struct __attribute__((packed, may_alias)) {
  mrb_sym key;
  const struct RProc *original; /* NULL for a block */
} aot_shadow_mark;

/* The first word of a call's record is a small Integer that says how far the call has come. */
enum {
  /* A native callee is running, or has exited. The second word is its frame's name, and its own record follows the
     arguments. A block has its Proc after those. */
  AOT_IN_CALLEE = 1 << 0,
  AOT_IN_BLOCK = 1 << 1,
  AOT_IN_METHOD = 1 << 2, /* with AOT_IN_BLOCK, the block is a method's body */
  AOT_WITH_KEYWORDS = 1 << 3,
  AOT_BY_SUPER = 1 << 4,
  /* Otherwise the call is over, and the second word is its result unless these say more. */
  AOT_KEEPS_FRAMES = 1 << 4, /* the callee's frame, and any above it, are still there */
  AOT_THROWS = 1 << 5,       /* the word is an exception, or a break on its way */
  AOT_SUSPENDS = 1 << 6,     /* the VM must get the word from the callee's frame, as from any C function */
  AOT_WAS_POPPED = 1 << 7,   /* that frame lies just past its context's top */
  /* Multiples of these give a native callee's positional parameters, and the words from the record to its own. */
  AOT_PARAMS_UNIT = 1 << 8,
  AOT_ADVANCE_UNIT = 1 << 12
};

/* In the place of a frame's `cci`, which no VM gives this value: it is that of an unfinished Array#initialize. */
enum { AOT_IS_FILLING = 0x7f };

/* What is left to do when an exit has rebuilt the frames: the flags of the call that caused it, and its second word. */
struct aot_ending {
  int flags;
  mrb_value value;
};

AOT_INLINE mrb_value *
aot_call_registers(mrb_value *record)
{
  return record + AOT_SLOTS(AOT_CALL_WORDS);
}

AOT_INLINE void
aot_set_record(mrb_value *record, int state, mrb_value second)
{
  record[0] = mrb_fixnum_value(state);
  record[AOT_SLOTS(1)] = second;
}

AOT_INLINE int
aot_positional_count(uint32_t params)
{
  return MRB_ASPEC_REQ(params) + MRB_ASPEC_OPT(params) + MRB_ASPEC_REST(params) + MRB_ASPEC_POST(params);
}

AOT_INLINE int
aot_takes_keywords(uint32_t params)
{
  return MRB_ASPEC_KEY(params) || MRB_ASPEC_KDICT(params);
}

/* The registers that ENTER fills: self, the parameters, any keywords and the block. */
AOT_SHARED int
aot_bound_count(uint32_t params)
{
  return 2 + aot_positional_count(params) + aot_takes_keywords(params);
}

/* True if a call of this shape has its arguments where ENTER would leave them. */
AOT_INLINE int
aot_is_bound_already(uint32_t params, int shape)
{
  return (params & ~(uint32_t)MRB_ARGS_BLOCK()) == (uint32_t)MRB_ARGS_REQ(shape);
}

AOT_INLINE int
aot_shape_of(const mrb_callinfo *ci)
{
  return ci->n | (ci->nk ? AOT_SHAPE_KEYWORDS : 0);
}

AOT_INLINE void
aot_set_shape(mrb_callinfo *ci, int shape)
{
  ci->n = (uint8_t)shape & AOT_SHAPE_COUNT;
  aot_set_keywords(ci, shape & AOT_SHAPE_KEYWORDS);
}

AOT_INLINE int
aot_block_of_shape(int shape)
{
  int count = shape & AOT_SHAPE_COUNT;
  return 1 + (count == AOT_PACKED ? 1 : count) + ((shape & AOT_SHAPE_KEYWORDS) != 0);
}

AOT_INLINE void
aot_give_block(const aot_state *S, mrb_callinfo *ci, mrb_value block)
{
  if (S->gem->at_block && mrb_proc_p(block))
    *(struct RProc **)(void *)((char *)ci + S->gem->at_block) = mrb_proc_ptr(block);
}

AOT_INLINE aot_state *
aot_state_of(const struct RProc *native)
{
  return (aot_state *)(void *)native->e.env->stack;
}

AOT_SHARED struct RClass *
aot_class_of(mrb_state *mrb, const mrb_value *v)
{
  return mrb_class(mrb, *v);
}

/* 0 if the VM has no symbol of that name yet. */
AOT_SHARED mrb_sym
aot_symbol(const aot_state *S, int index)
{
  mrb_sym symbol = AOT_PART(S, mrb_sym, symbols)[index];
  return symbol ? symbol : mrbaot_find_symbol(S, index);
}

AOT_INLINE int
aot_is_closure_proc(const struct RProc *p)
{
  return !MRB_PROC_CFUNC_P(p) && p->body.irep && MRB_PROC_ENV_P(p) && p->e.env->stack && MRB_ENV_LEN(p->e.env) > 0;
}

AOT_INLINE int
aot_is_block(const aot_body *body)
{
  return body->parent != AOT_NONE && !(body->flags & AOT_IS_SCOPE);
}

AOT_INLINE const struct RProc *
aot_body_proc(const aot_state *S, int index)
{
  return AOT_PART(S, aot_known_body, bodies)[index].proc;
}

/* Optimising for size, a compiler calls memset here, which takes ten times as long. */
AOT_INLINE void
aot_clear_frame(mrb_callinfo *ci)
{
#ifdef __OPTIMIZE_SIZE__
  typedef uintptr_t __attribute__((may_alias)) word;
#pragma GCC unroll 16
  for (size_t i = 0; i < sizeof *ci / sizeof(word); i++) ((volatile word *)(void *)ci)[i] = 0;
#else
  memset(ci, 0, sizeof *ci);
#endif
}

MRBAOT_SHARED mrb_callinfo *
aot_push_blank(struct mrb_context *c, mrb_value *stack)
{
  mrb_callinfo *ci = ++c->ci;
  aot_clear_frame(ci);
  ci->stack = stack;
  return ci;
}

/* Before ENTER has run, the arguments may reach past the registers. */
AOT_SHARED int
aot_frame_size(const mrb_callinfo *ci, const struct RProc *bytecode)
{
  int registers = bytecode && !MRB_PROC_CFUNC_P(bytecode) ? bytecode->body.irep->nregs : 0;
  return registers > aot_block_register(ci) ? registers : aot_block_register(ci) + 1;
}

/* True for a proc that only leads to another, its `upper`. It accepts NULL. */
AOT_INLINE int
aot_is_alias(const struct RProc *p)
{
#ifdef MRB_PROC_ALIAS
  return p && MRB_PROC_ALIAS_P(p);
#else
  (void)p;
  return 0;
#endif
}

/* Where the VM has alias procs, a frame bears the method's original name. */
AOT_INLINE void
aot_take_original_name(const aot_state *S, mrb_callinfo *ci, int name)
{
#ifdef MRB_PROC_ALIAS
  ci->mid = aot_symbol(S, name);
#else
  (void)S, (void)ci, (void)name;
#endif
}

/* The name that a frame's blocks bear. An env without a frame, such as an alias has, gives its own. */
AOT_INLINE mrb_sym
aot_name_of_blocks(const struct RProc *running, mrb_sym name)
{
  return MRB_PROC_ENV_P(running) && !running->e.env->cxt ? running->e.env->mid : name;
}

/* Reads a number of seven bits to the byte, as recipes and line maps hold them. Subtracting one from a byte cancels
   the high bit of the one before. */
MRBAOT_SHARED uint32_t
aot_next_number(const uint8_t **at)
{
  const uint8_t *byte = *at;
  uint32_t n = *byte;
  for (int shift = 7; AOT_RARE(*byte >= 0x80); shift += 7) n += (uint32_t)(*++byte - 1) << shift;
  *at = byte + 1;
  return n;
}

/* Changes a debt, and says whether it is now too high. */
AOT_SHARED int
aot_charge(aot_state *S, int32_t *debt, int32_t cost)
{
  int32_t credit = S->laps > AOT_DEBT_LIMIT / AOT_CREDIT_LAP ? AOT_DEBT_LIMIT : (int32_t)S->laps * AOT_CREDIT_LAP;
  *debt += cost + S->owed - credit;
  S->owed = 0;
  if (*debt < 0 || !(S->gem->flags & AOT_DEMOTES)) *debt = 0;
  return *debt > AOT_DEBT_LIMIT;
}

/* True if the irep is the body's shadow. */
AOT_SHARED int
aot_is_shadow(const aot_state *S, int body, const mrb_irep *irep)
{
  if (!(S->gem->bodies[body].flags & AOT_HAS_SHADOW)) return 0;
  const struct RProc *shadow = AOT_PART(S, aot_shadow, shadows)[body].proc;
  return shadow && shadow->body.irep == irep;
}

/* What a frame's pcs count from. A hook at the start moves all that follows ENTER along. */
AOT_SHARED const mrb_code *
aot_code_of(const aot_state *S, int body, const mrb_irep *irep)
{
  int is_shifted = (S->gem->bodies[body].flags & AOT_HOOKS_START) && aot_is_shadow(S, body, irep);
  return irep->iseq + (is_shifted ? AOT_JUMP_SIZE : 0);
}

/* mrbaot_admit.c */
/* True if walking the collection natively would not repay the checks of a region. */
int mrbaot_is_too_small(const aot_state *S, mrb_value collection);

/* mrbaot_bind.c */
/* Does what ENTER does, from a call's registers into `to`. Gives the shape that ENTER leaves, or -1 for a call that it
   should see itself. It allocates if there are rest or keyword parameters. */
int mrbaot_bind(aot_state *S, uint32_t params, int is_strict, int shape, const mrb_value *from, mrb_value *to);

/* mrbaot_enter.c */
/* Runs a method or block whose frame is on top, with its bytecode's proc, and has not come to ENTER. */
mrb_value mrbaot_run_frame(aot_state *S, const aot_method *method);
/* Leaves that frame to the VM instead. */
mrb_value mrbaot_run_bytecode(mrb_state *mrb, const struct RProc *bytecode);
int mrbaot_is_own_frame(aot_state *S, const aot_method *method, const mrb_callinfo *ci);

/* mrbaot_call_out.c */
aot_invoke mrbaot_invoke_function;
aot_invoke mrbaot_invoke_entry;
/* What runs in the callee's frame in place of the target's own function. */
typedef mrb_value aot_frame_runner(aot_state *S, const aot_target *target);
mrb_value mrbaot_call_with_frame(aot_state *S, mrb_value *record, const aot_target *target, int shape,
                                 aot_frame_runner *run);

/* mrbaot_filled.c */
aot_invoke mrbaot_invoke_filled;

/* mrbaot_log.c and mrbaot_exit.c */
/* The head of a recipe. */
typedef struct {
  int advance; /* words to the callee's record; 0 in the innermost */
  int frames;  /* that it pushes */
  int shift;   /* registers from its first frame to the callee's */
  int extent;  /* registers that its frames reach */
  int made;    /* objects that it makes */
  int cost;
  int has_call; /* the next record is a call's */
  int roots, words;
  const uint8_t *kinds, *commands;
} aot_recipe;

/* What the records of an exit add up to. */
typedef struct {
  mrb_value *log, *end;
  int frames, extent, made;
  int cost;      /* the debt that the exit adds */
  int has_calls; /* some function was making a call through a target */
  int ending;    /* the state of the call that the innermost function was making, or 0 */
  aot_refill refill;
  aot_recipe first;
} aot_survey;

/* Boxes the words of a log. Nothing may allocate before that. */
void mrbaot_take_log(aot_state *S, mrb_value *log, aot_survey *survey);
/* Turns the log into the frames from index `root` up. */
void mrbaot_rebuild(aot_state *S, ptrdiff_t root, const aot_survey *survey, aot_ending *ending);

/* mrbaot_frames.c */
void mrbaot_reserve_frames(mrb_state *mrb, ptrdiff_t count);
/* Moves the top frame's variables to the heap, if it has closures. It gives 0 if they are lost for lack of memory. */
int mrbaot_close_env(mrb_state *mrb);
/* Does that, and pops the frame. Its block is not orphaned. */
int mrbaot_pop_frame(mrb_state *mrb);
/* Pops frames until the one at that index is on top. The GC does not run. */
void mrbaot_drop_frames_above(mrb_state *mrb, ptrdiff_t index);
/* Moves the registers of the frames from index `first` up, so that they start at that offset in the stack. */
void mrbaot_move_frames(mrb_state *mrb, ptrdiff_t first, ptrdiff_t offset);
/* Lets the VM go on from the top frame. `root` is the frame that entered native code, or -1 after a hook. */
mrb_value mrbaot_hand_over(mrb_state *mrb, ptrdiff_t root);
/* Starts a loop of the VM on the top frame, which runs until the frame at index `first` has returned. It begins by
   throwing, unless `thrown` is undef. */
mrb_value mrbaot_run_loop(mrb_state *mrb, ptrdiff_t first, mrb_value thrown);
/* Does what mrbaot_hand_over does after an exit, or whatever else the call that caused the exit has left to do. */
mrb_value mrbaot_end_run(aot_state *S, ptrdiff_t root, const aot_ending *ending);

/* mrbaot_invoke.c */
aot_invoke mrbaot_invoke_reader, mrbaot_invoke_method, mrbaot_invoke_alias, mrbaot_invoke_missing;
aot_invoke mrbaot_invoke_block, mrbaot_invoke_defined_method;
/* For a body that has only required parameters, and needs no frame. */
aot_invoke mrbaot_invoke_plain_method, mrbaot_invoke_plain_block;

/* mrbaot_targets.c */
void mrbaot_forget_targets(aot_state *S);
/* The table also keeps answers about classes, until the epoch moves. One that it lacks is 0. */
uint32_t mrbaot_recall(const aot_state *S, const struct RClass *c, int question);
void mrbaot_remember(aot_state *S, const struct RClass *c, int question, uint32_t answer);
/* The row for a Proc, whatever it refuses; or NULL. */
const aot_target *mrbaot_block_target(aot_state *S, const struct RProc *block);

/* mrbaot_closures.c */
/* Does what BLOCK and LAMBDA do, in any frame. */
struct RProc *mrbaot_close_over(aot_state *S, ptrdiff_t frame, int body, int wants_hooks, int is_lambda);
void mrbaot_orphan_from(const mrb_callinfo *caller, mrb_value block);

/* mrbaot_shadow.c */
/* The proc of a body with its hooks, or NULL if it has none. */
AOT_SHARED const struct RProc *
mrbaot_shadow(aot_state *S, int body)
{
  return S->gem->bodies[body].flags & AOT_HAS_SHADOW ? S->gem->optional.provide_shadow(S, body) : NULL;
}
/* Where a frame that waits for a call goes on, past any hook. */
int mrbaot_original_pc(const aot_state *S, int body, const mrb_callinfo *ci);
void mrbaot_lead_to_stub(const aot_state *S, const aot_hook *hook, mrb_code *code);
/* Leads a shadow's code past a hook. Gives the jump's worth of bytes that it has changed, having copied them to `was`,
   or NULL if only an exit leads there. */
mrb_code *mrbaot_bypass(const aot_state *S, const aot_hook *hook, mrb_code *code, mrb_code *was);

/* mrbaot_resting.c */
/* It allocates. */
void mrbaot_rest(aot_state *S, const aot_hook *hook);
/* Counts the run that has ended toward the resting hooks' next trial. */
void mrbaot_earn_trial(aot_state *S);

/* mrbaot_resume.c */
mrb_value mrbaot_resume(mrb_state *mrb, mrb_value self);

MRB_END_DECL

#endif
