/* Checks once per process that the VM is what mrbaot_vm.h and mrbaot_hooks.h take it to be. */
#include "mrbaot_private.h"

MRB_BEGIN_DECL
__attribute__((weak)) uint32_t mrbaot_epoch = 2;
MRB_END_DECL
aot_findings mrbaot_findings;
mrb_value mrbaot_unset;

static mrb_value
nothing(mrb_state *mrb, mrb_value self)
{
  (void)mrb;
  return self;
}

#define SEES(change) (seen = mrbaot_epoch, (change), seen != mrbaot_epoch)

/* A module, because a scratch class would show in Object.subclasses. It keeps the program's own hooks from running. */
static struct RClass *
scratch_module(mrb_state *mrb)
{
  struct RClass *m = mrb_module_new(mrb), *singleton = mrb_class_ptr(mrb_singleton_class(mrb, mrb_obj_value(m)));
  mrb_define_method_id(mrb, singleton, mrb_intern_cstr(mrb, "method_added"), nothing, MRB_ARGS_ANY());
  mrb_define_method_id(mrb, singleton, mrb_intern_cstr(mrb, "method_removed"), nothing, MRB_ARGS_ANY());
  return m;
}

static int
counter_works(mrb_state *mrb, mrb_sym name)
{
  struct RClass *m = scratch_module(mrb), *included = mrb_module_new(mrb);
  mrb_value module = mrb_obj_value(m);
  uint32_t seen;
  return SEES(mrb_define_method_id(mrb, m, name, nothing, 0)) && SEES(mrb_remove_method(mrb, m, name)) &&
         SEES(mrb_obj_iv_set(mrb, (struct RObject *)m, name, module)) && SEES(mrb_iv_remove(mrb, module, name)) &&
         SEES(mrb_singleton_class(mrb, mrb_obj_value(mrb_obj_alloc(mrb, MRB_TT_OBJECT, mrb->object_class)))) &&
         SEES(mrb_include_module(mrb, m, included));
}

static int
variables_hold(mrb_state *mrb, mrb_value holder)
{
  enum { COUNT = 6 };
  for (int i = 1; i <= COUNT; i++) mrb_iv_set(mrb, holder, (mrb_sym)i, mrb_fixnum_value(i));
  for (int i = 1; i <= COUNT + 1; i++) {
    aot_place place;
    const mrb_value *found = mrbaot_find_ivar(holder, (mrb_sym)i, &place);
    if (i > COUNT ? found != &mrbaot_unset : !mrb_fixnum_p(*found) || mrb_fixnum(*found) != i) return 0;
  }
  return 1;
}

/* A Hash keeps its entries in order, and changes its index only when aot_hash_may_rehash said that it might. */
static int
hashes_hold(mrb_state *mrb)
{
  mrb_value hash = mrb_hash_new(mrb);
  for (int i = 0; i < 26; i++) {
    const struct RHash *h = mrb_hash_ptr(hash);
    int expected = aot_hash_may_rehash(h);
    uint32_t before = h->flags & MRB_HASH_HT ? h->flags : 0;
    mrb_hash_set(mrb, hash, mrb_fixnum_value(i), hash);
    if (!expected && before != (uint32_t)(h->flags & MRB_HASH_HT ? h->flags : 0)) return 0;
    if (!mrb_obj_eq(mrb, aot_hash_entries(h)[i].key, mrb_fixnum_value(i)) ||
        !mrb_obj_eq(mrb, aot_hash_entries(h)[i].value, hash))
      return 0;
  }
  return 1;
}

static mrb_func_t
attr_function(mrb_state *mrb, mrb_value module, const char *definer, const char *defined)
{
  struct RClass *c = mrb_class(mrb, module);
  mrb_sym define = mrb_intern_cstr(mrb, definer);
  mrb_method_t m = mrb_method_search_vm(mrb, &c, define);
  if (MRB_METHOD_UNDEF_P(m) || !MRB_METHOD_FUNC_P(m)) return NULL;
  mrb_value name = mrb_symbol_value(mrb_intern_cstr(mrb, "size"));
  mrb_funcall_argv(mrb, module, define, 1, &name);
  c = mrb_class_ptr(module);
  m = mrb_method_search_vm(mrb, &c, mrb_intern_cstr(mrb, defined));
  return !MRB_METHOD_UNDEF_P(m) && MRB_METHOD_PROC_P(m) && MRB_PROC_CFUNC_P(MRB_METHOD_PROC(m))
             ? MRB_METHOD_PROC(m)->body.func
             : NULL;
}

void
mrbaot_self_test(mrb_state *mrb)
{
  if (mrbaot_findings.tested) return;
  mrbaot_unset = mrb_undef_value();
  mrb_value module = mrb_obj_value(scratch_module(mrb));
  mrbaot_findings.reader = attr_function(mrb, module, "attr_reader", "size");
  mrbaot_findings.writer = attr_function(mrb, module, "attr_writer", "size=");
  mrbaot_findings.counter_works = (uint8_t)counter_works(mrb, MRBAOT_REPLACED(mrb));
  mrbaot_findings.layouts_hold =
      variables_hold(mrb, mrb_obj_value(mrb_obj_alloc(mrb, MRB_TT_OBJECT, mrb->object_class))) &&
      variables_hold(mrb, mrb_hash_new(mrb)) && hashes_hold(mrb);
  mrbaot_findings.tested = 1;
}
