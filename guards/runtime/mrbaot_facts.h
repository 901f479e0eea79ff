/* What generated C sees of the facts that it relies on, and of their checks. */
#ifndef MRBAOT_FACTS_H
#define MRBAOT_FACTS_H

#include "mrbaot_vm.h"

MRB_BEGIN_DECL

typedef struct aot_state aot_state;
typedef struct aot_witnesses aot_witnesses;

/* A method's `wait` holds a number of calls. With the flags, the elements in self and the arguments count as further
   calls, and so do the pairs of them. */
enum { AOT_WAIT_CALLS = 0x3fff, AOT_WAIT_COUNTS_PAIRS = 0x4000, AOT_WAIT_COUNTS_ELEMENTS = 0x8000 };

/* What a gem's state keeps for its checks. */
typedef struct {
  uint32_t epoch;           /* that `notes`, `lookups` and the state's `alike` and `held` are valid for */
  mrb_value notes;          /* the hooks' String, or nil */
  mrb_sym attached;         /* the name under which a singleton class holds its object, or 0 until it is needed */
  mrb_sym symbol_count;     /* the VM's, plus one, when a name was first found missing; or 0 */
  mrb_bool lacked_memory;   /* the last check did, and so has shown nothing */
  uint8_t has_reader_names; /* some note gives a reader of frames a name */
  uint8_t epochs;           /* in which facts have been checked, up to 255 */
  uint32_t held, searches;  /* counts of the deps found to hold, and of the classes compared with an ancestor */
  struct {
    const struct RClass *c;
    uint16_t dep;
  } lookups[2]; /* the last answers of mrbaot_holds_for */

  /* These are NULL, except in an embedded script on a VM without the hooks. */
  aot_witnesses *witnesses;
  mrb_func_t *originals; /* for each dep on a builtin */
} aot_facts;

/* True if class c finds everything that native code expects of class `index`. */
int mrbaot_conforms(aot_state *S, struct RClass *c, int index);

/* True if a dep that was made for Object holds for the class of v. */
int mrbaot_holds_for(aot_state *S, mrb_value v, int dep);

/* False for a symbol of the gem's table that the VM did not have when it was looked for, or has collected since.
   The number of a collected Symbol is not used again. */
static inline int
aot_is_live_symbol(mrb_state *mrb, mrb_sym symbol)
{
#if defined(MRB_SYMBOL_MAX) && MRB_SYMBOL_MAX > 0
  return mrb_sym_name_len(mrb, symbol, NULL) != NULL;
#else
  (void)mrb;
  return symbol != 0;
#endif
}

/* Native code is about to leave the making of a Symbol to the VM, so the next check looks for it again. Gives 0. */
int mrbaot_miss_symbol(aot_state *S);

/* From now on mrbaot_epoch moves whenever a lookup of the name from class c may find something else, or c is freed.
   So a cache by class and name is valid until it does. This neither allocates nor raises. */
MRBAOT_SHARED void
mrbaot_watch(const struct RClass *c, mrb_sym name)
{
  mrbaot_watch_ancestors(c);
  mrbaot_set_bit(mrbaot_watched_names, mrbaot_filter_bit(name));
}

/* True if a C function that a lookup of the name has found is one of the core's that read their caller's frame, or that
   run another method in their own. This neither allocates nor raises. */
int mrbaot_reads_caller(mrb_state *mrb, mrb_sym name, mrb_func_t function);

MRB_END_DECL

#endif
