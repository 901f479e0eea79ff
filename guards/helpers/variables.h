/* Instance, class and global variables, each found again through the place where it last was. */

// helper: aot_find_in
AOT_INLINE mrb_value *
aot_find_in(const aot_table *table, mrb_sym name, aot_place *place)
{
  int i = place->index;
  if (AOT_LIKELY(table && i < aot_table_extent(table) && aot_table_keys(table)[i] == name)) return table->values + i;
  return mrbaot_find_in_table(table, name, place);
}

// helper: aot_find_static
AOT_INLINE mrb_value *
aot_find_static(const aot_table *table, mrb_sym name, aot_place *place)
{
  return aot_find_in(table, name, place);
}

// helper: aot_find_ivar
AOT_INLINE mrb_value *
aot_find_ivar(struct RObject *o, mrb_sym name, aot_place *place)
{
#ifdef MRB_OBJ_SHAPED_P
  aot_shaped *shaped = (aot_shaped *)o->iv;
  if (AOT_LIKELY(MRB_OBJ_SHAPED_P(o) && shaped && shaped->shape == place->shape)) return shaped->values + place->index;
#ifndef __OPTIMIZE_SIZE__
  /* An object with many variables has given up its shape. */
  if (o->tt == MRB_TT_OBJECT && !MRB_OBJ_SHAPED_P(o)) return aot_find_in((const aot_table *)o->iv, name, place);
#endif
#else
  if (AOT_LIKELY(o->tt == MRB_TT_OBJECT)) return aot_find_in((const aot_table *)o->iv, name, place);
#endif
  return mrbaot_find_ivar(mrb_obj_value(o), name, place);
}

// helper: aot_store
/* The holder is marked again, not the value: that would make old each object that a variable holds for a moment. */
AOT_INLINE void
aot_store(aot_state *S, mrb_value holder, mrb_value *slot, mrb_value v)
{
  *slot = v;
  if (aot_is_heap(v)) mrb_write_barrier(S->mrb, mrb_basic_ptr(holder));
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
  struct RObject *o = (struct RObject *)mrb_obj_alloc(mrb, MRB_TT_OBJECT, G->classes[index]);
  aot_weigh(S, 2 * sizeof(struct RString));
  if (AOT_RARE(!layout[count].index)) return mrbaot_lay_out(mrb, o, count, layout, ivars);
#ifdef MRB_OBJ_SHAPED_P
  aot_shaped *shaped = (aot_shaped *)mrb_malloc(mrb, offsetof(aot_shaped, values) + (size_t)count * sizeof(mrb_value));
  mrb_value *values = shaped->values;
  shaped->shape = layout->shape;
  for (int i = 0; i < count; i++) values[i] = ivars[2 * i + 1];
  o->iv = (struct iv_tbl *)shaped;
#else
  int capacity = layout[count].index;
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
  mrb_write_barrier(mrb, (struct RBasic *)o);
  return mrb_obj_value(o);
}
