/* Checks the facts about constants and class variables. The VM looks a constant up itself, once that is certain not to
   reach const_missing. */
#include "mrbaot_private.h"

static int
has_own(const struct RClass *c, mrb_sym name)
{
  return !mrb_undef_p(*mrbaot_own_variable(c, name));
}

/* Searches the ancestors of a class from `first` up to `end`. */
static int
ancestors_have(mrb_state *mrb, const struct RClass *of, const struct RClass *first, const struct RClass *end,
               mrb_sym name)
{
  for (const struct RClass *c = first; c && c != end; c = c->super) {
    if (!has_own(c, name)) continue;
    /* Some VMs do not see what a module gained after it was included, so there the VM is asked too. */
    int is_seen = c->tt == MRB_TT_ICLASS ? mrb_const_defined(mrb, mrb_obj_value((void *)of), name)
                                         : !(c->flags & MRB_FL_CLASS_IS_PREPENDED);
    if (is_seen) return 1;
  }
  return 0;
}

const struct RClass *
mrbaot_attached_class(aot_state *S, const struct RClass *c)
{
  while (c && c->tt == MRB_TT_SCLASS) {
    if (!S->facts.attached) S->facts.attached = mrb_intern_check_cstr(S->mrb, "__attached__");
    mrb_value attached = *mrbaot_own_variable(c, S->facts.attached);
    int is_namespace = mrb_class_p(attached) || mrb_module_p(attached) || mrb_sclass_p(attached);
    c = is_namespace ? mrb_class_ptr(attached) : NULL;
  }
  return c;
}

static int
is_in_scope(aot_state *S, const struct RProc *scope, mrb_sym name)
{
  const struct RClass *object = S->mrb->object_class;
  const struct RClass *innermost = MRB_PROC_TARGET_CLASS(scope);
  const struct RClass *home = innermost ? mrbaot_attached_class(S, innermost) : object;
  if (!home) home = innermost; /* the singleton class of an object that is no class */
  mrbaot_watch(object, name);
  mrbaot_watch_ancestors(home);
  int found = 0;
  for (const struct RProc *p = scope; p; p = p->upper) {
    const struct RClass *c = MRB_PROC_TARGET_CLASS(p);
    mrbaot_watch_ancestors(c);
    found = found || (c && c->tt != MRB_TT_ICLASS && has_own(c, name));
  }
  if (found) return 1;

  /* The VM passes over the class's own table here, even where no scope has seen it. */
  if (ancestors_have(S->mrb, home, innermost ? home->super : home, NULL, name)) return 1;
  return home->tt == MRB_TT_MODULE && ancestors_have(S->mrb, object, object, NULL, name);
}

/* These two give undef for a constant that is missing. */
static mrb_value
lexical_constant(aot_state *S, const struct RProc *scope, mrb_sym name)
{
  if (!scope) return mrb_undef_value();
  AOT_WITNESS(S, mrbaot_witness_scope(S, scope, name));
  if (!is_in_scope(S, scope, name)) return mrb_undef_value();
  mrb_callinfo *ci = S->mrb->c->ci;
  const struct RProc *running = ci->proc;
  ci->proc = scope;
  mrb_value value = mrb_vm_const_get(S->mrb, name);
  AOT_ASSERT(ci == S->mrb->c->ci);
  ci->proc = running;
  return value;
}

static mrb_value
scoped_constant(aot_state *S, struct RClass *c, mrb_sym name)
{
  mrb_state *mrb = S->mrb;
  mrbaot_watch(c, name);
  AOT_WITNESS(S, mrbaot_witness_variable(S, c, name, 1));
  const struct RClass *end = c == mrb->object_class ? NULL : mrb->object_class;
  return ancestors_have(mrb, c, c, end, name) ? mrb_const_get(mrb, mrb_obj_value(c), name) : mrb_undef_value();
}

/* A block looks constants up from its receiver's side too. */
static int
receiver_agrees(mrb_state *mrb, const struct RClass *receiver, mrb_sym name, mrb_value value)
{
  mrbaot_watch(receiver, name);
  for (const struct RClass *c = receiver; c; c = c->super) {
    mrb_value other = *mrbaot_own_variable(c, name);
    if (!mrb_undef_p(other) && !mrb_obj_eq(mrb, other, value)) return 0;
  }
  return 1;
}

int
mrbaot_constant_holds(aot_state *S, const aot_dep *dep, const struct RClass *receiver)
{
  mrb_sym name = aot_symbol(S, dep->name);
  if (!name) return 0;
  mrb_value value = dep->flags & AOT_DEP_SCOPED ? scoped_constant(S, mrbaot_class(S, dep->a), name)
                                                : lexical_constant(S, aot_body_proc(S, dep->a), name);
  AOT_WITNESS(S, mrbaot_witness_variable(S, receiver, name, 1));
  if (!receiver_agrees(S->mrb, receiver, name, value)) return 0;

  if (dep->flags & AOT_DEP_IS_CLASS)
    return (mrb_class_p(value) || mrb_module_p(value)) && mrb_class_ptr(value) == mrbaot_class(S, dep->b);
  if (dep->flags & AOT_DEP_IS_INTEGER) return mrb_integer_p(value) && mrb_integer(value) == S->gem->integers[dep->b];
  /* The slot is no root: the value cannot lose its constant while the epoch lasts. */
  AOT_PART(S, mrb_value, constants)[dep->b] = value;
  return 1;
}

/* A block that is written inside instance_eval has that object's singleton class, and looks there first. */
int
mrbaot_looks_up_as_top_level(aot_state *S, const struct RProc *closure, int body)
{
  const struct RClass *singleton = closure->e.env->c, *object = S->mrb->object_class;
  int is_of_instance = singleton && singleton->tt == MRB_TT_SCLASS && !mrbaot_attached_class(S, singleton);
  if (!mrbaot_findings.counter_works || !is_of_instance || !mrbaot_inherits(singleton, object)) return 0;
  for (const struct RProc *p = closure; p; p = p->upper) {
    const struct RClass *c = MRB_PROC_TARGET_CLASS(p);
    if (c && c != singleton && c != object) return 0;
  }
  while (aot_is_block(S->gem->bodies + body)) body = S->gem->bodies[body].parent;
  for (const aot_dep *dep = S->gem->deps; dep < S->gem->deps + S->gem->n_deps; dep++) {
    if (dep->kind != AOT_DEP_CONSTANT || (dep->flags & AOT_DEP_SCOPED) || dep->a != body) continue;
    mrb_sym name = aot_symbol(S, dep->name);
    if (!name) continue;
    mrbaot_watch(singleton, name);
    for (const struct RClass *c = singleton; c != object; c = c->super) {
      if (has_own(c, name)) return 0;
    }
  }
  return 1;
}

/* The class whose class variables a body sees, or NULL. */
static const struct RClass *
class_variable_scope(const struct RProc *p)
{
  for (; p; p = p->upper) {
    const struct RClass *c = MRB_PROC_TARGET_CLASS(p);
    if (c && c->tt != MRB_TT_SCLASS) return c;
  }
  return NULL;
}

int
mrbaot_class_variable_holds(aot_state *S, const aot_dep *dep)
{
  mrb_sym name = aot_symbol(S, dep->name);
  const struct RClass *scope = class_variable_scope(aot_body_proc(S, dep->a));
  const struct RClass *holder = mrbaot_class(S, dep->b);
  mrbaot_watch(scope, name);
  AOT_WITNESS(S, mrbaot_witness_variable(S, scope, name, 0));
  if (!name || !holder || !mrbaot_inherits(scope, holder)) return 0;
  for (const struct RClass *c = scope; c; c = c->super) {
    if (c != holder && has_own(c, name)) return 0;
  }
  return 1;
}
