/* kernel/areas */
#if PROFILE_HAS_AREAS

#define MOST_AREAS 8

struct config_area the_areas[MOST_AREAS];
IN_MEMORY(config_area);

FACT(config_partition, area_count, bounds)
{
	ASSUME("areas", record->area_count <= MOST_AREAS);
}

/* The table ends where the array does, so that nothing lies past it. */
const void *MODEL_IN(config_records, areas_of)(struct config_table table)
{
	for (unsigned index = 0; index < MOST_AREAS; index++) {
		struct config_area area = the_areas[index];

		ASSUME("areas", (area.address | area.end | area.offset) % CONFIG_PAGE_SIZE == 0);
		ASSUME("areas", area.offset != 0 || area.end - area.address <= the_record.ram_size);
	}
	return &the_areas[MOST_AREAS - table.count];
}

SIMPLIFY(areas_find_ram);
UNROLL(area_at, 1, MOST_AREAS);
UNROLL(areas_find_ram, 1, MOST_AREAS);

CONTRACT(areas_find_ram)
{
	A_RECORD(partition);
	OBJECT(ram);
	CALL;
	CHANGES(*ram);
	ENSURES(is_ram_range(*ram, partition));
}

CONTRACT(areas_offset)
{
	A_RECORD(partition);
	CALL;
	ENSURES(result == AREAS_NOWHERE || result % CONFIG_PAGE_SIZE == address % CONFIG_PAGE_SIZE);
}

CONTRACT(areas_may_execute)
{
	A_RECORD(partition);
	CALL;
}

CONTRACT(areas_ignore_write)
{
	A_RECORD(partition);
	CALL;
}

FAULT(area_at, "address >= area[", "address > area[");

#endif
