/* What generated C sees of calls whose callee is found at run time: C methods, methods of any class, and Procs.

   Such a call has two halves. A lookup gives a target, or NULL if the VM must make the call; nothing has changed then,
   so native code exits as it would for any guard. The target's `invoke` then makes the call. */
#ifndef MRBAOT_CALLS_H
#define MRBAOT_CALLS_H

#include "mrbaot_facts.h"

MRB_BEGIN_DECL

typedef struct aot_method aot_method;
typedef struct aot_target aot_target;

/* A call's record lies in the window, at its caller's Advance: these words, and then the registers that OP_SEND would
   give the callee. mrbaot_private.h says what the words hold. */
enum { AOT_CALL_WORDS = 2 };
/* Beyond its registers, a record has room for the name that method_missing takes, or for a block's own Proc. */
enum { AOT_CALL_SPARE_WORDS = 1 };

/* A call's shape is its number of arguments, or AOT_PACKED, with these. */
enum {
  AOT_SHAPE_COUNT = 15,
  AOT_SHAPE_KEYWORDS = 16,
  AOT_SHAPE_PROTECTED = 32, /* a rescue or ensure of the caller's could see the callee run out of memory */
  AOT_SHAPE_SUPER = 64,
  AOT_SHAPE_LOCAL = 128 /* for each register of the caller's that a filled call passes */
};

/* A filled call is one to C of which nothing is known, and shows that its caller's self and locals. Its record has the
   callee's registers, the caller's twice, and the callee's again. Its targets are cached under the class's address
   plus this, which is odd, and hashes to another row. */
enum { AOT_FILLED_TAG = 17 };

/* What the callee of a filled call has done to its caller's frame, until the exit has rebuilt that. */
typedef struct {
  int locals; /* 0 if it did nothing. Otherwise the record's registers hold that many, and then an env or nil */
  int env_length;
} aot_refill;

/* What a call needs of its target. The bits below these stand for its number of arguments, the last for 15 or more. */
enum {
  AOT_NEEDS_KEYWORDS = 1 << 16,
  AOT_NEEDS_PUBLIC = 1 << 17,
  AOT_NEEDS_SUPER = 1 << 18,   /* a callee whose frame an exit can open without a lookup by its name */
  AOT_NEEDS_PACKED = 1 << 19,  /* its arguments are in one Array */
  AOT_NEEDS_DEFINED = 1 << 20, /* for `send`, which calls method_missing from C */
  AOT_NEEDS_NATIVE = 1 << 21   /* a method that runs neither C nor a Proc before native code can refuse again */
};

/* Makes the call. It sets S->exiting unless native code can go on with the result. */
typedef mrb_value aot_invoke(aot_state *S, mrb_value *record, const aot_target *target, int shape);

/* A row of a gem's cache of lookups. */
struct aot_target {
  const void *holder; /* the class that was searched, or a Proc's irep; NULL in an empty row */
  mrb_sym name;       /* that was looked for; 0 for a Proc */
  uint32_t refuses;   /* the needs that it cannot meet */
  aot_invoke *invoke;
  union {
    mrb_func_t function;
    const aot_method *method;
  } to;
  const struct RProc *proc; /* of the method, if it has one */
  struct RClass *found_in;  /* the class that has the method, or that a Proc's env names */
};

/* An open-addressed table, which is emptied when the epoch moves. */
typedef struct {
  aot_target *rows;
  uint32_t mask, used;
  uint32_t detours;       /* searches that the first row has not answered, up to a limit */
  struct RString *memory; /* that holds the rows, or NULL while there are none */
  /* For a call of a Method object: its target, what that leads to, and the names of the object's variables. */
  aot_target bound;
  const aot_target *held;
  mrb_value held_receiver;
  mrb_sym receiver_name, proc_name, name_name;
} aot_targets;

AOT_INLINE uint32_t
aot_target_hash(const void *holder, mrb_sym name)
{
  return ((uint32_t)(uintptr_t)holder + name * 8u) * 0x9e3779b1u >> 16;
}

/* These search the rest of the table, and then the VM. They neither collect garbage nor raise. */
const aot_target *mrbaot_find_method(aot_state *S, struct RClass *c, mrb_sym name, uint32_t needs);
/* As mrbaot_find_method, and for a Method object it finds the method that the object holds. */
const aot_target *mrbaot_find_for(aot_state *S, mrb_value receiver, mrb_sym name, uint32_t needs);
/* For `super` in a module's method, whose receiver has class c. */
const aot_target *mrbaot_find_past_module(aot_state *S, struct RClass *c, const struct RClass *module, mrb_sym name,
                                          uint32_t needs);
const aot_target *mrbaot_find_block(aot_state *S, const struct RProc *block, uint32_t needs);

/* For what an opcode does in C that may run Ruby. The function's frame has no name, so no backtrace shows it. */
aot_invoke mrbaot_invoke_unnamed;
int mrbaot_may_call_out(const aot_state *S);

/* For compact code, whose site says all but the registers: makes the call of the function whose words start at sp, and
   stores its result unless it gives 1, for an exit. */
int mrbaot_invoke_at(aot_state *S, mrb_value *sp, const aot_target *target, int site);

/* Where a pointer into the VM's stack is, now that a call may have moved that. Any other pointer stays. */
__attribute__((pure)) mrb_value *mrbaot_moved(const aot_state *S, mrb_value *slot);

/* What a new closure of the block runs: its shadow, if it has one that it should offer itself with. */
const mrb_irep *mrbaot_code_of_closure(aot_state *S, int body, int wants_hooks);

/* A closure over the run's own frame, which must be real. */
mrb_value mrbaot_new_closure(aot_state *S, int body, int is_lambda);
/* Says that the call which was given the block has ended, so that `break` has nowhere to go. */
void mrbaot_orphan(aot_state *S, mrb_value block);

MRB_END_DECL

#endif
