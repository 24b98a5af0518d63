"""What the transit simulator makes of the things that real feeds and SUMO files hold."""

import datetime
import gzip
import tempfile
import unittest
import zipfile
from pathlib import Path

from simulator.errors import DemoError
from simulator.feed import Feed, parse_time
from simulator.geometry import Place
from simulator.passengers import SumoPassengers
from simulator.timetable import read_timetable

CALLS = "trip_id,stop_sequence,stop_id,arrival_time,departure_time\n"
WEEK = "service_id,monday,tuesday,wednesday,thursday,friday,saturday,sunday,start_date,end_date\n"
PLAIN = {
    "routes": "route_id,route_short_name,route_type\nr,7,3",
    "stops": "stop_id,stop_lat,stop_lon\na,50,10\nb,50.01,10\nc,50.04,10\nentrance,,",
    "trips": "trip_id,route_id,service_id\nt,r,s",
    "stop_times": CALLS + "t,1,a,8:00:00,8:00:00\nt,2,c,8:40:00,8:40:00",
}


class WithFolder(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))


class TimetableTest(WithFolder):
    def read(self, day=None, prefix="", **tables):
        with zipfile.ZipFile(self.folder / "feed.zip", "w") as archive:
            for table, text in (PLAIN | tables).items():
                if text is not None:
                    archive.writestr(f"{prefix}{table}.txt", text)
        return read_timetable(Feed(self.folder / "feed.zip"), day)

    def places(self, timetable, time):
        under_way = timetable.under_way(parse_time(time))
        return [
            tuple(round(degrees, 4) for degrees in trip.place_after(seconds))
            for _, trip, seconds in under_way
        ]

    def test_without_shapes_it_goes_straight(self):
        self.assertEqual(self.places(self.read(), "8:10"), [(50.01, 10)])
        self.assertEqual(self.places(self.read(), "8:41"), [])

    def test_it_follows_a_shape_that_returns_to_its_start(self):
        timetable = self.read(
            trips="trip_id,route_id,service_id,shape_id\nt,r,s,loop",
            shapes="shape_id,shape_pt_sequence,shape_pt_lat,shape_pt_lon\nloop,10,50,10\nloop,1,50,10\nloop,2,50.04,10\nloop,3,50.02,10.02",
            stop_times=CALLS + "t,1,a,8:00,8:00\nt,2,c,8:40,8:40\nt,3,a,9:00,9:00",
        )
        self.assertEqual(self.places(timetable, "8:20"), [(50.02, 10)])
        self.assertEqual(self.places(timetable, "8:50"), [(50.02, 10.02)])

    def test_times_past_midnight(self):
        for arrival in ("24:30:00", "00:30:00"):
            timetable = self.read(stop_times=CALLS + f"t,1,a,23:50:00,\nt,2,c,{arrival},")
            self.assertEqual(self.places(timetable, "0:10"), [(50.02, 10)])
        timetable = self.read(stop_times=CALLS + "t,1,a,25:00:00,\nt,2,c,25:40:00,")
        self.assertEqual(self.places(timetable, "1:10"), [(50.01, 10)])

    def test_blank_times_and_unsorted_calls(self):
        timetable = self.read(stop_times=CALLS + "t,10,c,8:45,\nt,9,b,,\nt,1,a,8:00,8:05")
        self.assertEqual(self.places(timetable, "8:04"), [(50, 10)])
        self.assertEqual(self.places(timetable, "8:15"), [(50.01, 10)])

    def test_frequencies(self):
        timetable = self.read(
            frequencies="trip_id,start_time,end_time,headway_secs\nt,12:00:00,12:30:00,600"
        )
        self.assertEqual(self.places(timetable, "8:10"), [])
        self.assertEqual(self.places(timetable, "12:30"), [(50.03, 10), (50.02, 10), (50.01, 10)])

    def test_extended_route_types(self):
        for number, kind in (
            (109, "rail"),
            (400, "metro"),
            (700, "bus"),
            (900, "tram"),
            (1000, "ferry"),
            (1700, "other"),
            (11, "bus"),
        ):
            timetable = self.read(routes=f"route_id,route_type\nr,{number}")
            self.assertEqual(timetable.trips[0].route.kind, kind)

    def test_calendars(self):
        tables = {
            "calendar": WEEK + "s,0,0,0,0,0,1,0,20200101,99991231",
            "calendar_dates": "service_id,date,exception_type\ns,20200104,2",
        }
        self.assertEqual(self.read(**tables).day, datetime.date(2020, 1, 11))
        with self.assertRaisesRegex(DemoError, "no trip .* on 2020-01-04. Leave out --date"):
            self.read(datetime.date(2020, 1, 4), **tables)

    def test_a_zipped_folder_with_untidy_text(self):
        routes = '\ufeffroute_id, Route_Type ,route_long_name\r\n\r\nr, 3, "Zoo, East"\r\n'
        self.assertEqual(
            self.read(prefix="gtfs/", routes=routes).trips[0].route, ("Zoo, East", "bus")
        )

    def test_broken_trips_are_counted(self):
        timetable = self.read(
            trips=PLAIN["trips"] + "\nlost,r,s\nempty,r,s",
            stop_times=PLAIN["stop_times"] + "\nlost,1,a,8:00,\nlost,2,nowhere,8:10,",
        )
        self.assertEqual((len(timetable.trips), timetable.left_out), (1, 2))

    def test_mistakes_name_their_place(self):
        for message, tables in {
            "no stops.txt": {"stops": None},
            "routes.txt has no column route_id": {"routes": "route_id;route_type"},
            "stop_times.txt:2: arrival_time is '8 am'": {"stop_times": CALLS + "t,1,a,8 am,"},
            "stops.txt:2: stop_lat is '500'": {"stops": "stop_id,stop_lat,stop_lon\na,500,1"},
        }.items():
            with self.assertRaisesRegex(DemoError, message):
                self.read(**tables)


class SumoTest(WithFolder):
    def play(self, steps):
        path = self.folder / "fcd.xml.gz"
        path.write_bytes(gzip.compress(f"<fcd-export>{steps}</fcd-export>".encode()))
        return SumoPassengers(path, Place(50, 10))

    def test_persons_play_in_a_loop(self):
        people = self.play(
            '<timestep time="60.00"><person id="p" x="10" y="50"/><vehicle id="v" x="10" y="50"/>'
            '</timestep><timestep time="61.00"><person id="p" x="10.1" y="50"/></timestep>'
        )
        self.assertEqual(
            [people.at(time) for time in (0, 1.5, 2)],
            [[("p", (50, 10))], [("p", (50, 10.1))], [("p", (50, 10))]],
        )

    def test_vehicles_stand_in_for_persons(self):
        people = self.play('<timestep time="0"><vehicle id="v" x="10" y="50"/></timestep>')
        self.assertEqual(people.at(0), [("v", (50, 10))])

    def test_mistakes_have_a_remedy(self):
        for message, steps in {
            "--fcd-output.geo": '<timestep time="0"><person x="1520.5" y="80"/></timestep>',
            "no person or vehicle": '<timestep time="0"/>',
            "no whole XML": '<timestep time="0">',
        }.items():
            with self.assertRaisesRegex(DemoError, message):
                self.play(steps)
