/* For a VM without the hooks: how a script that `mrbaot embed` wrote finds out that nothing was redefined.
   In any other build, all of this is empty. */
#ifndef MRBAOT_WITNESSES_H
#define MRBAOT_WITNESSES_H

#include "mrbaot.h"

MRB_BEGIN_DECL

#if defined(MRBAOT_IS_EMBEDDED) && !defined(MRB_NO_METHOD_CACHE)
#define MRBAOT_HAS_WITNESSES

/* Does a call only where there are witnesses to keep. */
#define AOT_WITNESS(S, call) ((S)->facts.witnesses ? (call) : (void)0)

/* Finds out which changes the VM's method cache shows. It has one scratch module include the other. */
void mrbaot_test_witnesses(mrb_state *mrb, struct RClass *m, struct RClass *included, mrb_func_t function);
/* Makes room, before facts are checked. It may raise. */
void mrbaot_prepare_witnesses(aot_state *S);
void mrbaot_dismiss_witnesses(aot_state *S);

/* None of the rest allocates or raises. */

/* Moves the epoch, unless all that has been witnessed is as it was. */
void mrbaot_question_witnesses(aot_state *S);
/* Class c stays alive, with the ancestors that it has. */
void mrbaot_witness_class(aot_state *S, const struct RClass *c);
/* A lookup of the name from class c goes on finding the same. `owner` has it, or is NULL. */
void mrbaot_witness_method(aot_state *S, const struct RClass *c, const struct RClass *owner, mrb_sym name);
/* A bare constant keeps its meaning in a scope. */
void mrbaot_witness_scope(aot_state *S, const struct RProc *scope, mrb_sym name);
/* Of c and its ancestors, the same ones have the name. As a constant, it also keeps its values. */
void mrbaot_witness_variable(aot_state *S, const struct RClass *c, mrb_sym name, int is_constant);
#else
#define AOT_WITNESS(S, call) (void)(S)
#endif

/* Comes before each reading of mrbaot_epoch or mrbaot_changes that follows code other than native. */
AOT_INLINE void
aot_look_for_changes(const aot_state *S)
{
  AOT_WITNESS(S, mrbaot_question_witnesses((aot_state *)S));
}

#ifdef MRBAOT_IS_EMBEDDED
/* mrbaot_originals.c. Without the hooks, nothing has noted a replaced builtin. The first may raise. */
void mrbaot_find_originals(aot_state *S);
int mrbaot_is_original(const aot_state *S, const aot_dep *dep, mrb_func_t function);
#endif

MRB_END_DECL

#endif
