/* What the files that install native code and check its facts share with each other, and with the rest of the runtime.
   Nothing that is declared here runs Ruby. */
#ifndef MRBAOT_CHECKS_H
#define MRBAOT_CHECKS_H

#include "mrbaot.h"
#include "mrbaot_witnesses.h"

/* For a function that several places would each take a copy of. Where flash is scarce, the linker keeps one. */
#ifdef MRBAOT_SHARES_CODE
#define AOT_SHARED MRBAOT_SHARED
#else
#define AOT_SHARED AOT_INLINE
#endif

MRB_BEGIN_DECL

/* ---- mrbaot_selftest.c ---- */

/* What the start-up test found, the same for every mrb_state. */
typedef struct {
  uint8_t tested, layouts_hold, counter_works;
  mrb_func_t reader, writer; /* of attr methods */
} aot_findings;
extern aot_findings mrbaot_findings;
void mrbaot_self_test(mrb_state *mrb);

/* True if a checked fact holds until the epoch moves, provided that aot_look_for_changes has its turn. */
AOT_INLINE int
aot_sees_changes(const aot_state *S)
{
  return mrbaot_findings.counter_works || S->facts.witnesses;
}

/* ---- mrbaot_install.c ---- */

/* Where memory is scarce, a gem keeps only the start of its state, without `mrb`, until its first call. */
enum { AOT_SLEEPS = sizeof(void *) == 4 };
/* Gives the whole state, or NULL if there is no room for it. */
aot_state *mrbaot_wake(mrb_state *mrb, const aot_state *asleep);
/* These keep an object, or a class of the gem's table, alive for as long as the state. */
void mrbaot_keep(aot_state *S, void *object);
void mrbaot_keep_class(aot_state *S, int index, const mrb_value *c);
struct RProc *mrbaot_native_proc(aot_state *S, mrb_func_t function);
/* Puts the bytecode back, where the method's class still has this native proc. */
void mrbaot_uninstall(aot_state *S, const aot_method *method, const struct RProc *native);

/* NULL if the VM fails its self-test, or there is no room. */
aot_state *mrbaot_new_state(mrb_state *mrb, const aot_gem *gem);
/* NULL for a state of another copy of the runtime, of which each embedded script has one. */
aot_state *mrbaot_state_in(const mrb_value *roots);
/* Leaves a state to live only as long as its procs do. */
void mrbaot_let_go(aot_state *S);
/* These replace bytecode that the classes have by now. */
void mrbaot_swap_in(aot_state *S, const aot_method *method, struct RClass *owner);
void mrbaot_swap_all(aot_state *S);

/* ---- mrbaot_loading.c ---- */

/* Stops looking out for a gem's definitions, and gives the state that did. NULL if none did. */
aot_state *mrbaot_end_loading(mrb_state *mrb, const aot_gem *gem);

/* ---- mrbaot_names.c ---- */

/* Looks a name of the gem's table up, without interning it. */
mrb_sym mrbaot_find_symbol(const aot_state *S, int index);
/* Makes a symbol ready for native code to read from the state. */
void mrbaot_use_symbol(aot_state *S, int index);
struct RClass *mrbaot_find_class(aot_state *S, int index);
/* A class's own variable or constant; undef if it has none. */
const mrb_value *mrbaot_own_variable(const struct RClass *c, mrb_sym name);
int mrbaot_inherits(const struct RClass *c, const struct RClass *ancestor);

/* True if a symbol of the gem's table is spelled so. */
AOT_SHARED int
aot_has_name(const aot_gem *gem, int index, const char *text, size_t length)
{
  const aot_name_start *start = gem->name_starts + index;
  return (size_t)(start[1] - start[0]) == length && memcmp(gem->names + start[0], text, length) == 0;
}

/* NULL if the class is not defined yet. */
MRBAOT_SHARED struct RClass *
mrbaot_class(aot_state *S, int index)
{
  AOT_ASSERT(index < S->gem->n_classes);
  struct RClass *c = AOT_PART(S, struct RClass *, classes)[index];
  return c ? c : mrbaot_find_class(S, index);
}

/* True if a link in a chain of ancestors is the class, or stands in for it. */
static inline int
mrbaot_stands_for(const struct RClass *link, const struct RClass *c)
{
  return mrbaot_link_owner(link) == c;
}

/* ---- mrbaot_bodies.c ---- */

/* True for the proc of a method that could have been compiled. */
int mrbaot_is_plain_method(const struct RProc *p);
/* True if the proc is that body. The first that matches becomes it: constants are looked up from its scope. */
int mrbaot_is_body(aot_state *S, const struct RProc *p, int body);
/* The proc of the method or scope that a proc of the body lies in, if that is the one which mrbaot_is_body knows. */
const struct RProc *mrbaot_home_of(aot_state *S, const struct RProc *p, int body);
/* True if there is one. It raises nothing. */
int mrbaot_is_at_home(aot_state *S, const struct RProc *p, int body);

/* ---- mrbaot_methods.c ---- */

/* Looks up the method of a dep from class *c, and leaves there the class that has it. */
mrb_method_t mrbaot_lookup(aot_state *S, const aot_dep *dep, struct RClass **c);
int mrbaot_method_holds(aot_state *S, const aot_dep *dep, struct RClass *c);
/* True for a C proc that holds the name of the variable, as its reader and its writer do. */
int mrbaot_is_attr_of(const struct RProc *p, mrb_sym ivar);

/* ---- mrbaot_constants.c ---- */

/* The class or module that a singleton class belongs to, or NULL if it is another object's. */
const struct RClass *mrbaot_attached_class(aot_state *S, const struct RClass *c);
/* True for a closure of a block at the top level that finds the constants which the facts name. */
int mrbaot_looks_up_as_top_level(aot_state *S, const struct RProc *closure, int body);
int mrbaot_constant_holds(aot_state *S, const aot_dep *dep, const struct RClass *receiver);

/* ---- mrbaot_readers.c ---- */

int mrbaot_has_reader_names(mrb_value notes);
/* True if the method of that name may call a reader of frames by a name that the compiler did not know as one. */
int mrbaot_may_reach_reader(const aot_state *S, const struct RProc *method, mrb_sym name);

/* ---- mrbaot_deps.c ---- */

/* `checked` has a stamp for each method, then a count of calls for each, then a stamp for each group. A stamp is the
   epoch in which the facts were found to hold. A method that has been called in an epoch, but not admitted, has that
   plus one. */
AOT_INLINE uint32_t *
aot_method_stamp(const aot_state *S, const aot_method *method)
{
  return AOT_PART(S, uint32_t, checked) + (method - S->gem->methods);
}

AOT_INLINE uint32_t *
aot_method_calls(const aot_state *S, const aot_method *method)
{
  return aot_method_stamp(S, method) + S->gem->n_methods;
}

AOT_INLINE uint32_t *
aot_group_stamp(const aot_state *S, int group)
{
  return AOT_PART(S, uint32_t, checked) + 2 * S->gem->n_methods + group;
}

/* Has each method and each group checked again when it is next needed, though what holds need not be looked up. */
void mrbaot_forget_stamps(aot_state *S);

/* Comes before a class is watched, and adds to the debt what that may cost. */
void mrbaot_owe_for_watching(aot_state *S, const struct RClass *c);

/* Checks those facts of a group, and of the groups that it calls, that have not been checked in this epoch. */
int mrbaot_check(aot_state *S, int group);
/* Checks that too, and that the bytecode is what the method was compiled from. */
int mrbaot_check_method(aot_state *S, const aot_method *method, const struct RProc *bytecode);

AOT_SHARED int
aot_group_holds(aot_state *S, int group)
{
  aot_look_for_changes(S);
  return *aot_group_stamp(S, group) == mrbaot_epoch || mrbaot_check(S, group);
}

/* ---- mrbaot_admit.c ---- */

AOT_INLINE int
aot_is_admitted(const aot_state *S, const aot_method *method)
{
  aot_look_for_changes(S);
  return *aot_method_stamp(S, method) == mrbaot_epoch;
}

/* Runs a method whose frame is on top and that is not admitted: as bytecode while it waits, or while a fact is false.
 */
mrb_value mrbaot_enter_unadmitted(aot_state *S, const aot_method *method);

MRB_END_DECL

#endif
