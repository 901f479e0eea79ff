/* Instance, class and global variables, each found again through the place where it last was. */

// helper: aot_find_in
AOT_INLINE mrb_value *
aot_find_in(const aot_table *table, mrb_sym name, aot_place *place)
{
  size_t i = place->index;
  if (AOT_LIKELY(table && i < (size_t)aot_table_extent(table) && aot_table_keys(table)[i] == name))
    return table->values + i;
  return mrbaot_find_in_table(table, name, place);
}

// helper: aot_find_static
AOT_INLINE mrb_value *
aot_find_static(const aot_table *table, mrb_sym name, aot_place *place)
{
  return aot_find_in(table, name, place);
}

// helper: aot_variables
/* Where an object keeps its variables: by a shape, in a table, or, with neither, somewhere that the runtime finds. */
typedef struct {
  const void *shape;
  mrb_value *values;
  const mrb_sym *keys;
  int extent;
} aot_variables;
enum { AOT_IN_SHAPE = 1, AOT_IN_TABLE = 2 };
#ifdef MRB_OBJ_SHAPED_P
#define AOT_MAY_BE_IN_TABLE(layouts) ((layouts)&AOT_IN_TABLE)
#else
#define AOT_MAY_BE_IN_TABLE(layouts) ((void)(layouts), 1)
#endif

// helper: aot_variables_of
/* Looks only for the layouts that are expected. */
AOT_INLINE aot_variables
aot_variables_of(void *object, int layouts)
{
  const struct RObject *o = (const struct RObject *)object;
  aot_variables found = {object, NULL, NULL, 0}; /* no shape has an object's address */
  int has_table = o->tt == MRB_TT_OBJECT;
#ifdef MRB_OBJ_SHAPED_P
  if ((layouts & AOT_IN_SHAPE) && AOT_LIKELY(MRB_OBJ_SHAPED_P(o) && o->iv)) {
    aot_shaped *shaped = (aot_shaped *)o->iv;
    found.shape = shaped->shape;
    found.values = shaped->values;
    return found;
  }
  has_table = has_table && !MRB_OBJ_SHAPED_P(o);
#endif
  if (AOT_MAY_BE_IN_TABLE(layouts) && AOT_LIKELY(has_table && o->iv)) {
    const aot_table *table = (const aot_table *)o->iv;
    found.values = table->values;
    found.keys = aot_table_keys(table);
    found.extent = aot_table_extent(table);
  }
  return found;
}

// helper: aot_find_among
AOT_INLINE mrb_value *
aot_find_among(void *object, int layouts, mrb_sym name, aot_place *place, aot_variables variables)
{
#ifdef MRB_OBJ_SHAPED_P
  if ((layouts & AOT_IN_SHAPE) && AOT_LIKELY(variables.shape == place->shape)) return variables.values + place->index;
#endif
  size_t i = place->index;
  if (AOT_MAY_BE_IN_TABLE(layouts) && AOT_LIKELY(i < (size_t)variables.extent && variables.keys[i] == name))
    return variables.values + i;
  return mrbaot_find_ivar((struct RObject *)object, name, place);
}

// helper: aot_find_ivar
AOT_INLINE mrb_value *
aot_find_ivar(void *object, int layouts, mrb_sym name, aot_place *place)
{
#ifdef __OPTIMIZE_SIZE__
  layouts = AOT_IN_SHAPE; /* the runtime also tries a table's place first */
#endif
  return aot_find_among(object, layouts, name, place, aot_variables_of(object, layouts));
}

// helper: aot_store
/* The holder is marked again, not the value: that would make old each object that a variable holds for a moment. */
AOT_INLINE void
aot_store(aot_state *S, mrb_value holder, mrb_value *slot, mrb_value v)
{
  *slot = v;
  if (aot_is_heap(v)) aot_write_barrier(S, aot_pointer(holder));
}

// helper: aot_takes_ivars
AOT_INLINE int
aot_takes_ivars(const void *object)
{
  const struct RBasic *o = (const struct RBasic *)object;
  return !mrb_frozen_p(o) && (AOT_LIKELY(o->tt == MRB_TT_OBJECT) || o->tt == MRB_TT_CLASS || o->tt == MRB_TT_MODULE ||
                              o->tt == MRB_TT_DATA || o->tt == MRB_TT_EXCEPTION || o->tt == MRB_TT_HASH);
}

// helper: aot_store_or_add
AOT_INLINE void
aot_store_or_add(aot_state *S, void *holder, mrb_value *slot, mrb_sym name, mrb_value v)
{
  if (AOT_RARE(slot == &mrbaot_unset))
    mrb_obj_iv_set(S->mrb, (struct RObject *)holder, name, v);
  else
    aot_store(S, mrb_obj_value(holder), slot, v);
}

// helper: aot_store_global
AOT_INLINE void
aot_store_global(aot_state *S, mrb_value *slot, mrb_sym name, mrb_value v)
{
  if (AOT_RARE(slot == &mrbaot_unset))
    mrb_gv_set(S->mrb, name, v);
  else
    *slot = v;
}

// helper: aot_new_object
/* `ivars` is names and values in turn. The VM lays out the first object that a site makes. `layout` remembers
   where each variable went, and then the size of the table, so that later ones take one allocation. */
AOT_CALLED mrb_value
aot_new_object(aot_state *S, int index, int count, aot_place *layout, const mrb_value *ivars)
{
  mrb_state *mrb = S->mrb;
  struct RObject *o = (struct RObject *)aot_allocate(mrb, sizeof *o, MRB_TT_OBJECT, G->classes[index]);
  aot_weigh(S, 2 * sizeof(struct RString));
  if (AOT_RARE(!layout[count].index)) return mrbaot_lay_out(mrb, o, count, layout, ivars);
#ifdef MRB_OBJ_SHAPED_P
  aot_shaped *shaped = (aot_shaped *)mrb_malloc(mrb, offsetof(aot_shaped, values) + (size_t)count * sizeof(mrb_value));
  mrb_value *values = shaped->values;
  shaped->shape = layout->shape;
  for (int i = 0; i < count; i++) values[i] = ivars[2 * i + 1];
  o->iv = (struct iv_tbl *)shaped;
#else
  int capacity = (int)layout[count].index;
  aot_table *table = (aot_table *)mrb_malloc(mrb, sizeof *table);
  memset(table, 0, sizeof *table);
  o->iv = (struct iv_tbl *)table;
  mrb_value *values = (mrb_value *)mrb_malloc(mrb, (size_t)capacity * (sizeof(mrb_value) + sizeof(mrb_sym)));
  mrb_sym *keys = (mrb_sym *)(void *)(values + capacity);
  if (count < capacity) memset(values, 0, (size_t)capacity * (sizeof(mrb_value) + sizeof(mrb_sym)));
  for (int i = 0; i < count; i++) {
    keys[layout[i].index] = mrb_symbol(ivars[2 * i]);
    values[layout[i].index] = ivars[2 * i + 1];
  }
  table->size = count;
  table->capacity = capacity;
  table->values = values;
#endif
  aot_write_barrier(S, o);
  return mrb_obj_value(o);
}
