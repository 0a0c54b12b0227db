<?xml version="1.0" encoding="UTF-8"?>
<dataset>
<pair id="R03-01-A">
<t2>
An unpaid keeper need only care for a boat as for the keeper's own property.
</t2>
</pair>
<pair id="R03-01-I">
<t2>
A person who keeps a boat for a fee owes no duty of care.
</t2>
</pair>
<pair id="R03-02-A">
<t2>
The hirer of a berth may sublet it even without the approval of the lessor.
</t2>
</pair>
<pair id="R03-03-A">
<t2>
A claim for damage from a collision is extinguished if it is not exercised for two years.
</t2>
</pair>
<pair id="R03-04-A">
<t2>
A guardian may cancel a minor's hire of a boat even three years later.
</t2>
</pair>
<pair id="R03-05-A">
<t2>
A person who reports goods raised from the bed of a canal acquires them if no owner appears within six months.
</t2>
</pair>
</dataset>
