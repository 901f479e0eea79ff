/* Checks once per process that the VM is what mrbaot_vm.h and mrbaot_watch.h take it to be. */
#include "mrbaot_private.h"

#ifdef MRBAOT_ASSERTS
#include <stdio.h>
#include <stdlib.h>

void
mrbaot_assertion_failed(const char *file, int line, const char *condition)
{
  fprintf(stderr, "%s:%d: mrbaot's runtime is at fault: %s is false\n", file, line, condition);
  abort();
}
#endif

MRBAOT_DEFINE_COUNTERS
aot_findings mrbaot_findings;
mrb_value mrbaot_unset, mrbaot_nil;
uint8_t mrbaot_heap, mrbaot_hash_mix;

static mrb_value
nothing(mrb_state *mrb, mrb_value self)
{
  (void)mrb;
  return self;
}

/* A module, because a scratch class would show in Object.subclasses. It keeps the program's own hook from running. */
static struct RClass *
scratch_module(mrb_state *mrb)
{
  struct RClass *m = mrb_module_new(mrb);
  struct RClass *singleton = mrb_class_ptr(mrb_singleton_class(mrb, mrb_obj_value(m)));
  mrb_sym callback = mrb_intern_check_cstr(mrb, "method_removed");
  if (callback) mrb_define_method_id(mrb, singleton, callback, nothing, MRB_ARGS_ANY());
  return m;
}

/* Turns a class into a hidden, plain object. To collect a class would empty the VM's method cache under the program. */
static __attribute__((noinline)) void
discard(mrb_state *mrb, struct RClass *c)
{
  mrb_mc_clear_by_class(mrb, c);
  c->flags = 0;
  mrb_gc_free_mt(mrb, c);
  c->tt = MRB_TT_OBJECT;
  c->c = NULL;
}

/* True if the epoch has moved since the last call. */
static __attribute__((noinline)) int
has_moved(uint32_t *epoch)
{
  uint32_t before = *epoch;
  *epoch = mrbaot_epoch;
  return *epoch != before;
}

static void
discard_modules(mrb_state *mrb, struct RClass *m, struct RClass *included)
{
  struct RClass *link = m->super;
  link->iv = NULL; /* some VMs share the module's */
  link->mt = NULL;
  discard(mrb, link);
  discard(mrb, m->c);
  discard(mrb, m);
  discard(mrb, included);
}

static int
counter_works(mrb_state *mrb)
{
  const mrb_sym name = 1; /* that of any first symbol will do */
  struct RClass *m = scratch_module(mrb);
  struct RClass *included = mrb_module_new(mrb);
  int is_flag_free = !mrbaot_is_watched_class(m) && !mrbaot_is_watched_class(m->c);
  mrbaot_watch(m, name);

  uint32_t epoch = mrbaot_epoch;
  int missed = 0;
  mrb_define_method_id(mrb, m, name, nothing, MRB_ARGS_ANY());
  missed += !has_moved(&epoch);
  mrb_remove_method(mrb, m, name);
  missed += !has_moved(&epoch);
  mrb_obj_iv_set(mrb, (struct RObject *)m, name, mrb_nil_value());
  missed += !has_moved(&epoch);
  mrb_iv_remove(mrb, mrb_obj_value(m), name);
  missed += !has_moved(&epoch);
  mrb_include_module(mrb, m, included);
  missed += !has_moved(&epoch);

  discard_modules(mrb, m, included);
  return is_flag_free && !missed;
}

static int
is_small(const mrb_value *v, int n)
{
  return mrb_fixnum_p(*v) && mrb_fixnum(*v) == n;
}

static int
variables_hold(mrb_state *mrb, mrb_value holder)
{
  enum { COUNT = 6 };
  for (int i = 1; i <= COUNT; i++) mrb_iv_set(mrb, holder, (mrb_sym)i, mrb_fixnum_value(i));
  for (int i = 1; i <= COUNT + 1; i++) {
    aot_place place = AOT_EMPTY;
    const mrb_value *found = mrbaot_find_ivar(mrb_obj_ptr(holder), (mrb_sym)i, &place);
    if (i > COUNT ? found != &mrbaot_unset : !is_small(found, i)) return 0;
  }
  return 1;
}

/* A Hash keeps its entries in order, and changes its index only when aot_hash_may_rehash said that it might. */
static int
hashes_hold(mrb_state *mrb)
{
  enum { FIRST_KEY = 1 }; /* the ways of mixing put it into different buckets, and the first entry has its pick */
  mrb_value hash = mrb_hash_new(mrb);
  const struct RHash *h = mrb_hash_ptr(hash);
  for (int i = 0; i < 26; i++) {
    int expected = aot_hash_may_rehash(h);
    uint32_t before = h->flags & MRB_HASH_HT ? h->flags : 0;
    mrb_hash_set(mrb, hash, mrb_fixnum_value(FIRST_KEY + i), mrb_fixnum_value(-i));
    if (!expected && before != (uint32_t)(h->flags & MRB_HASH_HT ? h->flags : 0)) return 0;
    const aot_entry *entry = aot_hash_entries(h) + i;
    if (!is_small(&entry->key, FIRST_KEY + i) || !is_small(&entry->value, -i)) return 0;
  }
  mrbaot_hash_mix = (h->flags & MRB_HASH_HT) && aot_bucket(h, aot_mix(FIRST_KEY, 0)) != 0;
  return 1;
}

/* A new object is white, its write barrier does nothing, and its flags lie where they are looked for. */
static int
headers_hold(mrb_state *mrb)
{
#ifdef AOT_READS_HEADERS
  struct RBasic *o = mrb_basic_ptr(mrb_ary_new(mrb));
  uint32_t color = aot_color(o) & AOT_COLOR_MASK;
  mrb_write_barrier(mrb, o);
  uint32_t expected = MRB_TT_ARRAY | color << 8 | AOT_FLAG_BITS(o->flags) | AOT_FROZEN_BIT;
  mrb_obj_freeze(mrb, mrb_obj_value(o));
  return (color & AOT_WHITES) && aot_header(o) == expected;
#else
  (void)mrb;
  return 1;
#endif
}

/* The core has attributes of its own. To define another would intern its names. */
static mrb_func_t
attr_function(mrb_state *mrb, struct RClass *c, const char *method, const char *ivar)
{
  mrb_sym name = mrb_intern_check_cstr(mrb, method);
  if (!c || !name) return NULL;
  mrb_method_t m = mrb_method_search_vm(mrb, &c, name);
  if (MRB_METHOD_UNDEF_P(m) || !MRB_METHOD_PROC_P(m)) return NULL;
  const struct RProc *p = MRB_METHOD_PROC(m);
  return mrbaot_is_attr_of(p, mrb_intern_check_cstr(mrb, ivar)) ? p->body.func : NULL;
}

void
mrbaot_find_attr_functions(mrb_state *mrb)
{
  static const struct attribute {
    const char *class_name, *ivar, *writer;
  } attributes[] = {{"StopIteration", "@result", "result="}, {"NameError", "@name", "name="}};
  aot_findings *found = &mrbaot_findings;
  for (size_t i = 0; i < sizeof attributes / sizeof *attributes && !(found->reader && found->writer); i++) {
    const struct attribute *a = attributes + i;
    struct RClass *c = mrbaot_named(mrb, a->class_name);
    if (!found->reader) found->reader = attr_function(mrb, c, a->ivar + 1, a->ivar);
    if (!found->writer) found->writer = attr_function(mrb, c, a->writer, a->ivar);
  }
}

void
mrbaot_self_test(mrb_state *mrb)
{
  if (mrbaot_findings.tested) return;
  mrbaot_unset = mrb_undef_value();
  mrbaot_nil = mrb_nil_value();
  mrbaot_findings.counter_works = (uint8_t)counter_works(mrb);
#ifdef MRBAOT_HAS_WITNESSES
  if (!mrbaot_findings.counter_works) {
    struct RClass *m = scratch_module(mrb);
    struct RClass *included = mrb_module_new(mrb);
    mrbaot_test_witnesses(mrb, m, included, nothing);
    discard_modules(mrb, m, included);
  }
#endif
  mrbaot_findings.layouts_hold =
      variables_hold(mrb, mrb_obj_value(mrb_obj_alloc(mrb, MRB_TT_OBJECT, mrb->object_class))) &&
      variables_hold(mrb, mrb_hash_new(mrb)) && hashes_hold(mrb) && headers_hold(mrb);
  mrbaot_findings.tested = 1;
}
