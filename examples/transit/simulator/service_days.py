"""Which of a feed's services run on which day."""

import datetime
from collections import Counter, defaultdict

from simulator.feed import Feed

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
ADDED = "1"

# A calendar may run until the year 9999.
DAYS_SEARCHED = 28


class ServiceDays:
    def __init__(self, feed: Feed, trips_by_service: Counter[str]) -> None:
        self.trips_by_service = trips_by_service
        self.weeks = [
            (
                record["service_id"],
                record.date("start_date"),
                record.date("end_date"),
                [record[day] == "1" for day in WEEKDAYS],
            )
            for record in feed.read_if_present("calendar.txt", "service_id", *WEEKDAYS)
            if record["service_id"] in trips_by_service
        ]
        self.exceptions: defaultdict[datetime.date, dict[str, bool]] = defaultdict(dict)
        for record in feed.read_if_present("calendar_dates.txt", "service_id", "exception_type"):
            if record["service_id"] in trips_by_service:
                self.exceptions[record.date("date")][record["service_id"]] = (
                    record["exception_type"] == ADDED
                )

    def services_on(self, day: datetime.date) -> set[str]:
        """All of them, if the feed has no calendar."""
        if not self.weeks and not self.exceptions:
            return set(self.trips_by_service)
        runs = {
            service: True
            for service, first, last, weekdays in self.weeks
            if first <= day <= last and weekdays[day.weekday()]
        }
        runs.update(self.exceptions.get(day, {}))
        return {service for service, does_run in runs.items() if does_run}

    def busiest(self) -> datetime.date:
        """Today may be long past the feed's end."""
        days = set(self.exceptions)
        for first, last in {(first, last) for _, first, last, _ in self.weeks}:
            count = min((last - first).days + 1, DAYS_SEARCHED)
            days.update(first + datetime.timedelta(offset) for offset in range(count))
        return max(sorted(days), key=self._count_trips, default=datetime.date.today())

    def _count_trips(self, day: datetime.date) -> int:
        return sum(self.trips_by_service[service] for service in self.services_on(day))
